"""Plans as text: `node_texts` says what each node does, and `plan_steps` numbers them."""

from collections.abc import Iterable

from pyglet_latin.errors import shorten
from pyglet_latin.plan import operators as op
from pyglet_latin.plan.expressions import Column, Expr
from pyglet_latin.plan.operators import Node
from pyglet_latin.plan.traversal import Plan, bottom_up, top_down
from pyglet_latin.runtime.explain.drawing import Step
from pyglet_latin.runtime.explain.expressions import Writer, plain_attributes

_LONGEST_TEXT = 1000


def node_texts(plan: Plan) -> dict[Node, str]:
    writer = Writer()
    # The columns nearest to the result get the names without a number.
    for node in top_down(plan):
        for column in node.columns:
            writer.name(column)
    return {node: shorten(_text(node, writer).rstrip(), _LONGEST_TEXT) for node in bottom_up(plan)}


def plan_steps(plan: Plan) -> list[Step]:
    texts = node_texts(plan)
    numbers = {node: number for number, node in enumerate(texts, 1)}
    return [
        Step(node.origin.label, text, [(numbers[each], "") for each in node.inputs]) for node, text in texts.items()
    ]


def _text(node: Node, writer: Writer) -> str:
    match operator := node.operator:
        case op.Scan(loader=loader, wanted=wanted):
            path = node.origin.span.text if node.origin.span else ""
            where = f" where {writer.text(wanted.condition)}" if wanted.condition else ""
            parsed = {name: f" as {number.type}" for name, number in wanted.numbers.items()}
            columns = ", ".join(writer.name(name) + parsed.get(name, "") for name in node.columns) or "no fields"
            return f"Scan {path} with {type(loader).__name__.strip('_')}: {columns}{where}"
        case op.Given(row=row):
            return f"Given rows from Python: {writer.text(row)}"
        case op.Project(values=values):
            return f"Project {_assignments(values.items(), writer)}"
        case op.Explode(bag=bag, element=element):
            return f"Explode {writer.text(bag)} as {writer.text(element)}"
        case op.Group():
            return _group(operator, writer)
        case op.Join(left_keys=()):
            return "Cross"
        case op.Join(kind=kind, left_keys=left, right_keys=right):
            pairs = (f"{writer.text(ours)} == {writer.text(theirs)}" for ours, theirs in zip(left, right, strict=True))
            return f"Join {kind}{', replicated,' * operator.replicated} on {' AND '.join(pairs)}"
        case op.Sort(keys=keys, descending=descending, limit=limit):
            order = (writer.text(key) + " DESC" * down for key, down in zip(keys, descending, strict=True))
            return f"Sort by {', '.join(order)}{'' if limit is None else f', first {limit} only'}"
        case op.Rank(rank=rank, keys=keys, dense=dense):
            return f"Rank{' dense' * dense} as {writer.name(rank)}{f' by {writer.texts(keys)}' if keys else ''}"
    return _any_operator(operator, writer)


def _any_operator(operator: op.Operator, writer: Writer) -> str:
    """Its class, its expressions and columns, and its plain attributes."""
    values = operator.expressions()
    values += [each for each in vars(operator).values() if isinstance(each, Column) and each not in values]
    details = [*map(writer.text, values), *plain_attributes(operator)]
    return f"{type(operator).__name__} {', '.join(details)}"


def _assignments(values: Iterable[tuple[str, Expr]], writer: Writer) -> str:
    return ", ".join(
        writer.name(name)
        if isinstance(value, Column) and value.name == name
        else f"{writer.name(name)} = {writer.text(value)}"
        for name, value in values
    )


def _group(operator: op.Group, writer: Writer) -> str:
    keys = " / ".join(writer.texts(each) or "ALL" for each in operator.keys_by_input)
    notes = f", having {writer.text(operator.having)}" if operator.having else ""
    notes += "" if operator.ordered else ", in any order"
    if not operator.measures:
        return f"Distinct {keys}{notes}"
    measures = (f"{writer.name(name)} = {_measure(each, writer)}" for name, each in operator.measures.items())
    return f"Group by {keys}: {', '.join(measures)}{notes}"


def _measure(measure: op.Measure, writer: Writer) -> str:
    value = writer.text(measure.value) + (f" where {writer.text(measure.where)}" if measure.where else "")
    text = f"{measure.reducer.name}({value})" if measure.reducer else f"bag of {value}"
    return f"{text}, cut to {writer.text(measure.shrink)}" if measure.shrink else text
