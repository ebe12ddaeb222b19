"""The oracle: a tree grown node by node in plain Python, straight from the textbook's definitions.

It shares no code with the engine. Columns are lists, with None for a gap.
"""

import math
from collections import deque
from itertools import pairwise

TIE = 1e-12
GAP = "(blank)"


def entropy(weights):
    total = sum(weights)
    return -sum(w / total * math.log2(w / total) for w in weights if w)


def gini(weights):
    return 1 - sum((w / sum(weights)) ** 2 for w in weights)


def first_best(items, score):
    best = max(map(score, items))
    return next(item for item in items if score(item) >= best - TIE)


def narrowed(orders, split, branch):
    """The orders without the values that cannot take this branch."""
    name = split["feature"]
    if name not in orders or branch not in ("in", "out"):
        return orders
    return orders | {name: [value for value in orders[name] if (value in split["left"]) == (branch == "in")]}


class ReferenceTree:
    def __init__(self, columns, labels, settings, weights=None, orders=None):
        self.orders = orders or {}
        self.columns, self.labels, self.settings = columns, labels, settings
        self.weights = weights or [1] * len(labels)
        self.classes = list(dict.fromkeys(labels))
        self.impurity = gini if settings["criterion"] == "gini" else entropy
        self.multiway = settings["categorical_split"] == "multiway"

    def nodes(self):
        nodes, waiting = [], deque([(None, None, list(range(len(self.labels))), 0, self.orders)])
        while waiting:
            parent, branch, rows, depth, orders = waiting.popleft()
            counts = self.counts(rows)
            label = self.classes[counts.index(max(counts))] if rows else nodes[parent]["label"]
            split, branches = self.choose(rows, depth, orders)
            for name, part in branches.items():
                waiting.append((len(nodes), name, part, depth + 1, narrowed(orders, split, name)))
            nodes.append(
                {"parent": parent, "branch": branch, "counts": counts, "label": label, "split": split}
            )
        return nodes

    def counts(self, rows):
        return [sum(self.weights[row] for row in rows if self.labels[row] == name) for name in self.classes]

    def is_number(self, name):
        return not any(isinstance(value, str) for value in self.columns[name])

    def choose(self, rows, depth, orders):
        counts, settings = self.counts(rows), self.settings
        if (
            sum(map(bool, counts)) < 2
            or depth == settings["max_depth"]
            or sum(counts) < settings["min_samples_split"]
        ):
            return None, {}
        names = list(self.columns)
        if settings["feature_tie"] == "categorical_first":
            names.sort(key=self.is_number)
        merit = self.score if settings["threshold_by"] == "criterion" else self.gain
        allowed = (
            list(filter(self.is_allowed, self.options(name, rows, orders.get(name)))) for name in names
        )
        offers = [first_best(options, merit) for options in allowed if options]
        return first_best(offers, self.score) if offers else (None, {})

    def is_allowed(self, option):
        least = self.settings["min_samples_leaf"]
        return least == 1 or sum(sum(self.counts(rows)) >= least for rows in option[1].values()) > 1

    def gain(self, option):
        parts = [self.counts(rows) for rows in option[1].values() if rows]
        whole = [sum(column) for column in zip(*parts, strict=True)]
        return self.impurity(whole) - sum(sum(part) / sum(whole) * self.impurity(part) for part in parts)

    def score(self, option):
        if self.settings["criterion"] != "gain_ratio":
            return self.gain(option)
        parts = option[1].values()
        if self.settings["ratio_denominator"] == "split_info":
            return self.gain(option) / entropy([sum(self.counts(rows)) for rows in parts])
        return self.gain(option) / entropy(self.counts([row for rows in parts for row in rows]))

    def options(self, name, rows, order):
        column = self.columns[name]
        gaps = [row for row in rows if column[row] is None]
        known = [row for row in rows if column[row] is not None]
        every_value = [value for value in dict.fromkeys(column) if value is not None]
        present = [value for value in every_value if any(column[row] == value for row in known)]
        if len(present) + bool(gaps) < 2:
            return
        if self.multiway and not self.is_number(name) and not order:
            values = every_value if self.settings["empty_branches"] == "parent_majority" else present
            branches = {value: [row for row in known if column[row] == value] for value in values}
            yield from self.with_gaps({"feature": name, "values": values}, branches, gaps)
            return
        if gaps:
            yield {"feature": name, "gaps": GAP}, {"known": known, GAP: gaps}
        if self.is_number(name):
            present.sort()
            for threshold in ((low + high) / 2 for low, high in pairwise(present)):
                below = [row for row in known if column[row] <= threshold]
                branches = {"le": below, "gt": [row for row in known if row not in below]}
                yield from self.with_gaps({"feature": name, "threshold": threshold}, branches, gaps)
        elif order:
            for low, high in pairwise(sorted(map(order.index, present))):
                left = order[: (low + high) // 2 + 1]
                inside = [row for row in known if column[row] in left]
                branches = {"in": inside, "out": [row for row in known if row not in inside]}
                yield from self.with_gaps({"feature": name, "left": left}, branches, gaps)
        elif len(present) > 1:
            for value in present:
                inside = [row for row in known if column[row] == value]
                branches = {"in": inside, "out": [row for row in known if row not in inside]}
                yield from self.with_gaps({"feature": name, "left": [value]}, branches, gaps)

    def with_gaps(self, split, branches, gaps):
        if not gaps:
            yield split, branches
            return
        for side in [GAP] if self.multiway else reversed(branches):
            yield split | {"gaps": side}, branches | {side: branches.get(side, []) + gaps}
