"""A masked PPO whose whole training is one jitted function. It needs the `jax` extra, and Optax.

python examples/jax_ppo.py
"""

import argparse
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

import pigpen
import pigpen.jax

NUM_ENVS, N_STEPS, EPOCHS, MINIBATCHES, HIDDEN = 128, 32, 4, 4, 128
GAMMA, GAE_LAMBDA, CLIP_RANGE, ENT_COEF, LEARNING_RATE = 0.99, 0.8, 0.2, 0.01, 3e-3


class Weights(NamedTuple):
    hidden: jax.Array
    hidden_bias: jax.Array
    output: jax.Array  # a column for each action, and a last one for the value
    output_bias: jax.Array


class Steps(NamedTuple):
    """What is stored of one step of every game, or of many steps."""

    observations: jax.Array
    masks: jax.Array
    actions: jax.Array
    log_probs: jax.Array
    values: jax.Array
    rewards: jax.Array
    done: jax.Array


def initial_weights(key, inputs, actions):
    hidden = jax.nn.initializers.lecun_normal()(key, (inputs, HIDDEN))
    outputs = actions + 1
    return Weights(hidden, jnp.zeros(HIDDEN), jnp.zeros((HIDDEN, outputs)), jnp.zeros(outputs))


def forward(weights, observations, masks, xp=jnp):
    """The logits of the actions, and the value. `xp` is JAX's NumPy, or NumPy itself."""
    hidden = xp.tanh(observations @ weights.hidden + weights.hidden_bias)
    outputs = hidden @ weights.output + weights.output_bias
    return xp.where(masks, outputs[:, :-1], -1e9), outputs[:, -1]


def of_actions(by_action, actions):
    return jnp.take_along_axis(by_action, actions[:, None], axis=1)[:, 0]


def estimate_advantages(rollout, last_values):
    """Generalised advantage estimation. The rare truncated game counts as ended."""

    def one_step_back(later, step):
        next_values, next_advantages = later
        discount = jnp.where(step.done, 0, GAMMA)
        delta = step.rewards + discount * next_values - step.values
        advantages = delta + discount * GAE_LAMBDA * next_advantages
        return (step.values, advantages), advantages

    after_the_end = last_values, jnp.zeros_like(last_values)
    return jax.lax.scan(one_step_back, after_the_end, rollout, reverse=True)[1]


def loss(weights, batch, advantages):
    logits, values = forward(weights, batch.observations, batch.masks)
    log_probs = jax.nn.log_softmax(logits)
    entropy = -(jnp.exp(log_probs) * log_probs).sum(axis=1)
    returns = advantages + batch.values
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratio = jnp.exp(of_actions(log_probs, batch.actions) - batch.log_probs)
    gain = jnp.minimum(ratio * advantages, ratio.clip(1 - CLIP_RANGE, 1 + CLIP_RANGE) * advantages)
    return (0.5 * (values - returns) ** 2 - gain - ENT_COEF * entropy).mean()


def train(env, steps, key):
    """The trained weights, as a pure function of the key."""
    optimizer = optax.adam(LEARNING_RATE)

    def play(weights, games, key):
        observations, states = games
        action_key, step_key = jax.random.split(key)
        masks = states.action_mask
        logits, values = forward(weights, observations, masks)
        actions = jax.random.categorical(action_key, logits)
        log_probs = of_actions(jax.nn.log_softmax(logits), actions)
        step_keys = jax.random.split(step_key, NUM_ENVS)
        *games, rewards, terminated, truncated, _ = jax.vmap(env.step)(step_keys, states, actions)
        done = terminated | truncated
        return tuple(games), Steps(observations, masks, actions, log_probs, values, rewards, done)

    def learn(samples, learner, rows):
        weights, optimizer_state = learner
        gradients = jax.grad(loss)(weights, *jax.tree.map(lambda field: field[rows], samples))
        changes, optimizer_state = optimizer.update(gradients, optimizer_state)
        return (optax.apply_updates(weights, changes), optimizer_state), None

    def update(carried, key):
        learner, games = carried
        weights, _ = learner
        play_key, order_key = jax.random.split(key)
        play_keys = jax.random.split(play_key, N_STEPS)
        games, rollout = jax.lax.scan(partial(play, weights), games, play_keys)
        observations, states = games
        _, last_values = forward(weights, observations, states.action_mask)
        advantages = estimate_advantages(rollout, last_values)

        samples = jax.tree.map(lambda field: jax.lax.collapse(field, 0, 2), (rollout, advantages))
        rows = jnp.tile(jnp.arange(N_STEPS * NUM_ENVS), (EPOCHS, 1))
        rows = jax.random.permutation(order_key, rows, axis=1, independent=True)
        minibatches = rows.reshape(EPOCHS * MINIBATCHES, -1)
        learner, _ = jax.lax.scan(partial(learn, samples), learner, minibatches)
        return (learner, games), None

    weights_key, reset_key, update_key = jax.random.split(key, 3)
    weights = initial_weights(weights_key, env.obs_shape[0], env.num_actions)
    learner = weights, optimizer.init(weights)
    games = jax.vmap(env.reset)(jax.random.split(reset_key, NUM_ENVS))
    update_keys = jax.random.split(update_key, max(steps // (N_STEPS * NUM_ENVS), 1))
    ((weights, _), _), _ = jax.lax.scan(update, (learner, games), update_keys)
    return weights


class Policy:
    """The network as an agent. It computes in NumPy, as JAX would compile for each batch size."""

    encoding, memory = "relative", "seen"  # what the environment showed it in training

    def __init__(self, weights):
        self.weights = Weights(*map(np.asarray, weights))

    def probabilities(self, observations, masks):
        logits, _ = forward(self.weights, observations, masks, np)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train with PPO in JAX, and measure the agents.")
    parser.add_argument("--steps", type=int, default=500_000, help="for each seed")
    parser.add_argument("--seeds", type=int, default=2, help="how many train at once")
    options = parser.parse_args()

    env, _ = pigpen.jax.make("buta-v1", players=2, opponents="safe")
    train_all = jax.jit(jax.vmap(partial(train, env, options.steps)))
    all_weights = train_all(jax.vmap(jax.random.key)(jnp.arange(options.seeds)))
    for seed in range(options.seeds):
        policy = Policy(field[seed] for field in all_weights)
        result = pigpen.evaluate(policy, game="buta", players=2, vs="safe", games=4000)
        print(f"Seed {seed} wins {result['win_rate']:.1%} against safe")
