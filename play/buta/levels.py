"""The levels of Buta no Shippo: the champion, at even steps of strength. See docs/levels.md."""

from pigpen.play.levels import Level

NAMES = ("1", "easy", "3", "4", "normal", "6", "7", "hard")

LEVELS = {
    name: Level(cpu="champion", strength=number / len(NAMES), rules={})
    for number, name in enumerate(NAMES, start=1)
}
