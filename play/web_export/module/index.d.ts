// A CPU that Pigpen exported, for browsers and Node. Run `npm install` in this folder first.

/**
 * Load the CPU, and check it against its test vectors. It fails if the CPU plays another game.
 * By default the files are `cpu.onnx` and `cpu.json` beside this module. `files` names others.
 */
export function loadCpu<Name extends keyof Games>(
  game: Name,
  files?: { model?: URL; description?: URL },
): Promise<Cpu<Games[Name]>>;

/** An impossible event, a bad option, or a question out of turn. The seat is left as it was. */
export class CpuError extends Error {}

export interface Games {
  buta: { rules: ButaRules; event: ButaEvent; move: ButaMove };
  pig: { rules: PigRules; event: PigEvent; move: PigMove };
}
export type Game = Games[keyof Games];

/** One network. It can play any number of seats and games at once. */
export interface Cpu<G extends Game> {
  readonly description: Description<G>;
  /** Take a seat in a new game. In Pig a game is a whole match. */
  sit(options: {
    /** From 0. Turns and cards go from a seat to the next higher one. */
    seat: number;
    /** Where your game differs from `description.rules`. The options are named as in Python. */
    rules?: Partial<G["rules"]>;
    /** From 0 to 2 ** 32 - 1. The same seed and events give the same moves. It is random by default. */
    seed?: number;
    /** From 0, which plays at random, to 1, the default, which is the network itself. */
    strength?: number;
  }): Seat<G>;
  /** Free the network's memory. */
  release(): Promise<void>;
}

/** Only `tell` changes a seat. So telling a new one the same events restores a saved game. */
export interface Seat<G extends Game> {
  /**
   * Say what happened. The seat's own moves are told too, and need not be those that it chose.
   * A recurrent CPU is shown every turn that it is told of, so you need not ask for a forced move.
   */
  tell(event: G["event"]): void;
  /** The move that it wants to make now. Asking again gives the same one. */
  move(): Promise<G["move"]>;
  /**
   * The chance of each of `description.actions`, at the seat's strength. In Buta no Shippo a seat
   * grows readier to flip the longer nobody has flipped, and these chances include that.
   */
  probabilities(): Promise<number[]>;
  /** What the network is shown now. */
  observe(): { observation: Int8Array; mask: Int8Array };
}

/** `13 * suit + rank`, with the suits S H D C and the ranks A K Q ... 2. Jokers are 52 and 53. */
export type Card = number;

export interface ButaRules {
  players: number;
  match: "suit_or_rank" | "suit";
  hand: boolean;
  jokers: 0 | 2;
  after_take: "next" | "again";
  suits: number;
  ranks: number;
}

/** One turn of any seat. Who takes the pile, and what a joker returns, follow from the rules. */
export interface ButaEvent {
  type: "flip" | "play";
  seat: number;
  card: Card;
}

export type ButaMove = { type: "flip" } | { type: "play"; card: Card };

export interface PigRules {
  players: number;
  word: string;
  pace: "together" | "free";
  /** This and the next two take one chance, or one for each seat. */
  notice_looking: number | number[];
  notice_busy: number | number[];
  /** It must be above 0. */
  speed: number | number[];
}

/** What the seat's hands can do in the next tick. Only free pace needs these. */
export interface PigHands {
  canPass?: boolean;
  canDraw?: boolean;
}

/** Tell this before each deal. */
export interface PigDeal extends PigHands {
  type: "deal";
  hand: Card[];
}

/** What happened to this seat in one tick. Tell every tick, also the one that ends a deal. */
export interface PigTick extends PigHands {
  type: "tick";
  passed?: Card | null;
  received?: Card | null;
  /** It touched its nose. */
  touched?: boolean;
  /** It noticed another's nose. Your game decides when. */
  noticed?: boolean;
}

/** Tell this after the last tick of a deal. */
export interface PigDealEnd {
  type: "deal_end";
  /** `null` in a void deal. */
  loser: number | null;
  /** The seats that touched in the first tick in which anybody did. */
  first: number[];
}

export type PigEvent = PigDeal | PigTick | PigDealEnd;

/** A seat that looks goes on blind: your game passes a random card for it, or draws. */
export type PigMove = { type: "pass"; card: Card } | { type: "look" | "touch" | "draw" };

/** The content of `cpu.json`. */
export interface Description<G extends Game = Game> {
  format: number;
  name: string;
  env_id: string;
  memory: string;
  /** Whether it draws its moves, or takes the likeliest. */
  sample: boolean;
  /** 0 unless the network is recurrent. */
  state_size: number;
  /** The table that `sit` starts from. */
  rules: G["rules"];
  /** The tables that it was trained on; empty if that is not known. */
  tables: G["rules"][];
  observation: { name: string; start: number; size: number; high: number; meaning: string }[];
  actions: string[];
  test_vectors: { observation: number[]; action_mask: number[]; logits: number[] }[];
}
