"""A nested DISTINCT that is only aggregated becomes a DISTINCT of rows, so that no key needs its whole set at once.

before:  COUNT(set) <- Group(key; set = distinct x)
after:   COUNT(bag) <- Group(key; bag = x) <- Group(key, x)

Fusing again then turns the bag into a count.
"""

from dataclasses import replace

from pyglet_latin.optimizer.fuse_bags import is_stream_of_rows
from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.operators import Filter, Group, Measure, Node, Project, new_column
from pyglet_latin.plan.traversal import Plan, bottom_up, transform


def two_level_distinct(plan: Plan) -> Plan:
    built = {name for node in bottom_up(plan) for value in _uses(node) for name in _seen_whole(value)}

    def change(node: Node) -> Node:
        group = node.operator
        if (
            not isinstance(group, Group)
            or len(node.inputs) > 1
            or any(each.has_effects for each in group.expressions())
        ):
            return node
        sets = [
            name
            for name, each in group.measures.items()
            if isinstance(each.shrink, ex.BagDistinct) and name not in built
        ]
        return _split(node, group, sets) if sets else node

    return transform(plan, change)


def _uses(node: Node) -> list[Expr]:
    if isinstance(node.operator, Project):
        return [value for name, value in node.operator.values.items() if value != ex.column(name, value.type)]
    return node.operator.expressions()


def _seen_whole(value: Expr) -> set[str]:
    if isinstance(value, ex.Column):
        return {value.name}
    if (
        isinstance(value, ex.Fold)
        and is_stream_of_rows(value.args[0])
        and not value.args[1].columns
        and not value.has_effects
    ):
        return set()
    return {name for arg in value.args for name in _seen_whole(arg)}


def _split(node: Node, group: Group, sets: list[str]) -> Node:
    [source], [keys] = node.inputs, group.keys_by_input
    measures = {name: each for name, each in group.measures.items() if name not in sets}
    carried: dict[str, Measure] = {}
    if len(sets) == 1 and not group.measures[sets[0]].where and all(each.is_plain for each in measures.values()):
        # The one DISTINCT sees every row, so it can aggregate for the others on its way.
        states = {name: new_column(each.type, name) for name, each in measures.items()}
        carried = {states[name].name: each for name, each in measures.items()}
        measures = {name: each.merging(states[name]) for name, each in measures.items()}
    # The plain input is also what keeps a key whose sets are all filtered away.
    sides = [(source, keys)] if (measures and not carried) or all(group.measures[name].where for name in sets) else []
    for name in sets:
        measure = group.measures[name]
        is_built = isinstance(measure.value, ex.MakeTuple) and measure.value.args
        values = (*keys, *(measure.value.args if is_built else [measure.value]))
        columns = tuple(new_column(each.type, "distinct") for each in values)
        rows = source.then(Filter(measure.where), node.origin) if measure.where else source
        row = measure.value.with_args(*columns[len(keys) :]) if is_built else columns[-1]
        measures[name] = Measure(measure.type, row, len(sides))
        sides.append((rows.then(Group(columns, (values,), carried), node.origin), columns[: len(keys)]))
    operator = replace(group, keys_by_input=tuple(keys for _, keys in sides), measures=measures, nulls_match=True)
    return Node(operator, tuple(each for each, _ in sides), node.origin)
