"""The tree search written slowly and obviously: one position, no noise, and no shortcut."""

import math

import numpy as np
import phutball as pb
from phutball import tactics
from reference import OTHER


class Node:
    def __init__(self, position, exact):
        self.position, self.children, self.values, self.logits = position, {}, [], None
        self.certain = None
        if position.winner:
            self.certain = 1 if position.winner == position.turn else -1
        elif exact and tactics.winning_jump(position) is not None:
            self.certain = 1

    def sign(self, child):
        return 1 if child.position.turn == self.position.turn else -1

    def visits(self, action):
        return len(self.children[action].values) if action in self.children else 0

    def value(self, action):
        child = self.children[action]
        return self.sign(child) * np.mean(child.values)

    def completed_values(self):
        tried = [action for action in self.logits if self.visits(action)]
        visits = sum(map(self.visits, tried))
        priors = [self.priors[action] for action in tried]
        mean = np.average([*map(self.value, tried)], weights=priors) if tried else 0
        mixed = (self.values[0] + visits * mean) / (1 + visits)
        return {action: self.value(action) if action in tried else mixed for action in self.logits}

    def improved_logits(self, value_scale):
        values = self.completed_values()
        spread = max(max(values.values()) - min(values.values()), 0.25)
        slope = (50 + max(map(self.visits, values))) * value_scale / spread
        return {action: self.logits[action] + slope * values[action] for action in values}


def in_a_byte(logit):
    """In proportion to `exp(logit)`, for a logit up to 0, as roughly as the search keeps it."""
    twos, eighths = divmod(max(255 - int(0.999 - 8 * logit / math.log(2)), 1), 8)
    return (1 + eighths / 8) * 2**twos


def softmax(logits):
    best = max(logits.values())
    weights = {action: math.exp(logit - best) for action, logit in logits.items()}
    total = sum(weights.values())
    return {action: weight / total for action, weight in weights.items()}


class Search:
    """`judge(position)` gives the logits and the value. The mover has no winning jump."""

    def __init__(self, position, judge, simulations, exact, considered, value_scale):
        self.judge, self.exact, self.value_scale = judge, exact, value_scale
        self.root = root = Node(position, exact)
        self.simulate(root)
        contenders = self.sample(min(considered, simulations))
        per_round, left = simulations // max(math.ceil(math.log2(len(contenders))), 1), simulations
        while left:
            turns = (contenders * max(per_round // len(contenders), 1))[:left]
            for action in turns:
                self.simulate(self.child(root, action))
            left -= len(turns)
            contenders = self.ranked(contenders)[: max(len(contenders) // 2, 2)]
        self.action = contenders[0]
        self.policy = softmax(root.improved_logits(value_scale))
        values = root.completed_values()
        self.value = sum(weight * values[action] for action, weight in self.policy.items())

    def line(self):
        """The chosen action, and then at each node the one with the most visits."""
        actions, node = [self.action], self.root.children[self.action]
        while node.children:
            actions.append(max(node.children, key=lambda a: (node.visits(a), node.value(a))))
            node = node.children[actions[-1]]
        return actions

    def child(self, node, action):
        if action not in node.children:
            node.children[action] = Node(node.position.step(action), self.exact)
        return node.children[action]

    def verdict(self, action):
        """From -2 for an own goal to 2 for a goal, and 0 where nothing is certain."""
        child = self.child(self.root, action)
        return self.root.sign(child) * (child.certain or 0) * (2 if child.position.winner else 1)

    def sample(self, count):
        """The likeliest actions. One that is seen to lose is struck out, unless all of them do."""
        root = self.root
        least = min(max(map(self.verdict, root.logits)), 0)
        if least < 0:
            root.values = [-1]
        elif self.exact and self.is_threatened():
            placements = [a for a in root.logits if a < root.position.rules.num_actions - 9]
            for action in filter(self.verdict, placements):
                del root.logits[action]
        if least == 0:  # The priors are those of what is left.
            best = max(root.logits.values())
            root.priors = {action: in_a_byte(x - best) for action, x in root.logits.items()}
        contenders = []
        for action in sorted(root.logits, key=root.logits.get, reverse=True):
            if len(contenders) < count and self.verdict(action) < least:
                del root.logits[action]
            elif len(contenders) < count:
                contenders.append(action)
        return contenders

    def is_threatened(self):
        now = self.root.position
        if now.is_jumping:
            return False
        passed = pb.Position(now.ball, now.men, turn=OTHER[now.turn], rules=now.rules)
        return tactics.winning_jump(passed) is not None

    def ranked(self, contenders):
        logits = self.root.improved_logits(self.value_scale)
        standing = {a: (self.verdict(a), self.root.visits(a), logits[a]) for a in contenders}
        return sorted(contenders, key=standing.get, reverse=True)

    def simulate(self, node):
        """One more value for the node's mover."""
        if node.certain is not None:
            value = node.certain
        elif node.logits is None:
            logits, value = self.judge(node.position)
            legal = np.flatnonzero(node.position.action_mask()).tolist()
            node.logits = {action: float(logits[action] - max(logits[legal])) for action in legal}
            node.priors = {action: in_a_byte(logit) for action, logit in node.logits.items()}
            if node is not self.root:
                node.logits = {action: math.log(prior) for action, prior in node.priors.items()}
        else:
            policy, visits = softmax(node.improved_logits(self.value_scale)), len(node.values)
            action = max(policy, key=lambda a: (policy[a] - node.visits(a) / visits, a))
            child = self.child(node, action)
            value = node.sign(child) * self.simulate(child)
        node.values.append(float(value))
        return value
