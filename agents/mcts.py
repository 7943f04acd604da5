import math

import cardsim

LEARNED = cardsim.load_agent("learned")


class Node:
    """One of my decisions. The network's opinion counts as a first visit to each move."""

    def __init__(self, view):
        self.value, self.priors, self.totals = LEARNED.evaluate(view)
        self.visits = dict.fromkeys(self.priors, 1)

    def most_promising(self, exploration):
        reach = exploration * math.sqrt(sum(self.visits.values()))
        return max(
            self.visits, key=lambda m: (self.totals[m] + reach * self.priors[m]) / self.visits[m]
        )


def simulate(world, seat, tree, exploration):
    """Play down the tree until a new position or the end, and return my chance to win."""
    while not world.is_over:
        move, *others = world.legal_moves
        view = world.view() if others else None
        if view is None or view.seat != seat or view.decision != "play":
            world.step(LEARNED(view) if others else move)
        elif view.key not in tree:
            node = tree[view.key] = Node(view)
            return node.value
        else:
            node = tree[view.key]
            world.step(move := node.most_promising(exploration))
            value = simulate(world, seat, tree, exploration)
            node.totals[move] += value
            node.visits[move] += 1
            return value
    return float(seat in world.winners)


@cardsim.agent
def mcts(view, simulations=40, exploration=2.0):
    """Monte Carlo tree search, guided by `learned` as AlphaZero is by its network."""
    tree = {view.key: (root := Node(view))}
    for _ in range(simulations):
        world = cardsim.Game.from_view(view, seed=view.rng.randrange(2**32))
        simulate(world, view.seat, tree, exploration)
    return max(root.visits, key=root.visits.get)


@mcts.name_suit
def name_suit(view):
    return LEARNED(view)
