"""A field that is only cast to a number is parsed by the loader, with no text in between.

before:  Project(n = (int)text) <- Scan(text)
after:   Project(n) <- Scan(n as int)
"""

from collections import Counter
from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.interfaces import Number
from pyglet_latin.plan.operators import Node, Project, Scan
from pyglet_latin.plan.traversal import Plan, consumer_counts, rebuild
from pyglet_latin.plan.types import FRACTIONS, INTEGERS


def read_numbers(plan: Plan) -> Plan:
    consumers = consumer_counts(plan)

    def build(node: Node, inputs: list[Node]) -> Node:
        match node.operator, inputs:
            case Project() as project, [Node(Scan() as scan) as below] if consumers[node.inputs[0]] == 1:
                if scan.loader.reads_numbers and not scan.wanted.whole_row:
                    project, scan = _moved(project, scan)
                    return below.with_operator(scan).then(project, node.origin)
        return node.with_inputs(*inputs)

    return rebuild(plan, build)


def _moved(project: Project, scan: Scan) -> tuple[Project, Scan]:
    values, positions, numbers = dict(project.values), dict(scan.wanted.positions), {}
    uses = Counter(positions.get(name) for value in values.values() for name in value.columns)
    for name, value in project.values.items():
        match value:
            case ex.Cast(of, (ex.Column(name=text),), label) if of in (*INTEGERS, *FRACTIONS):
                if text in positions and uses[positions[text]] == 1:
                    positions[name], numbers[name] = positions.pop(text), Number(of, label)
                    values[name] = ex.column(name, of)
    return Project(values), replace(scan, wanted=replace(scan.wanted, positions=positions, numbers=numbers))
