"""Rows that are copied once for each grouping, as by CUBE, are aggregated first, so that only their totals are copied.

before:  Group(grouping; sum of x) <- Explode({(a, b), (a, null), ...})
after:   Group(grouping; sum of totals) <- Explode({(a, b), (a, null), ...}) <- Group(a, b; total = sum of x)
"""

from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.operators import Explode, Group, Measure, Node, new_column
from pyglet_latin.plan.reducers import COUNT
from pyglet_latin.plan.traversal import Plan, consumer_counts, rebuild
from pyglet_latin.plan.types import BIGDECIMAL, DATETIME, atoms

_FEWEST_COPIES = 3


def group_before_copying(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)

    def build(old: Node, inputs: list[Node]) -> Node:
        match node := old.with_inputs(*inputs):
            case Node(Group() as group, (Node(Explode(ex.MakeBag(args=copies)) as explode, (source,)),)):
                if len(copies) >= _FEWEST_COPIES and consumers[old.inputs[0]] == 1 and _can_split(group, explode):
                    return _split(node, group, explode, source)
        return node

    return rebuild(plan, build)


def _can_split(group: Group, explode: Explode) -> bool:
    copy = explode.element.columns

    def splits(measure: Measure) -> bool:
        if not measure.is_plain or (measure.where and measure.where.columns & copy):
            return False
        return not measure.value.columns & copy or (measure.value.columns == copy and measure.reducer is COUNT)

    # Equal values of these types may print differently, so the first of each group must stay the first.
    is_exact = all(atom not in (DATETIME, BIGDECIMAL) for atom in atoms(explode.bag.type))
    return (
        is_exact
        and bool(explode.bag.columns)
        and not any(each.has_effects for each in (explode.bag, *group.expressions()))
        and all(each.columns <= copy for each in group.keys_by_input[0])
        and all(map(splits, group.measures.values()))
    )


def _split(node: Node, group: Group, explode: Explode, source: Node) -> Node:
    keys = {name: new_column(source.columns[name], name) for name in sorted(explode.bag.columns)}
    early, late = {}, {}
    for name, measure in group.measures.items():
        state = new_column(measure.type, name)
        if measure.value.columns & explode.element.columns:
            early[state.name], late[name] = (
                replace(measure, value=ex.TRUE),
                replace(measure, where=None).weighted(state),
            )
        else:
            early[state.name], late[name] = measure, measure.merging(state)
    values = tuple(ex.column(name, each.type) for name, each in keys.items())
    totals = source.then(Group(tuple(keys.values()), (values,), early), node.origin)
    copied = totals.then(explode.rewritten(lambda bag: bag.substitute(keys)), node.inputs[0].origin)
    return copied.then(replace(group, measures=late), node.origin)
