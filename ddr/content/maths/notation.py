"""One document's mathematics."""

from random import Random

from ddr.content.maths.displays import display
from ddr.content.maths.symbols import EQUALS, ONE, bracketed, letter, operator, relation
from ddr.content.maths.terms import Terms
from ddr.content.maths.tree import Formula, Fraction, Node, Root, Row, Scripts

_SYMBOL_SHARE = 0.58
_SYMBOL_VARIETY, _PHRASE_VARIETY = 24, 30


class Notation:
    """Formulas that share their letters and names. `terms` gives parts from which to build others."""

    def __init__(self, rng: Random) -> None:
        self.terms = Terms(rng)
        self._punctuation = self.terms.pick((0.05, 0.6, 0.9))
        self._inline: dict[int, Formula] = {}

    def inline(self) -> Formula:
        """A formula for running text. The same objects recur, so their layout can be cached."""
        return self._recurring(self.terms.random() < _SYMBOL_SHARE)

    def symbol(self) -> Formula:
        return self._recurring(is_symbol=True)

    def _recurring(self, is_symbol: bool) -> Formula:
        random = self.terms.random
        slot = int(random() * _SYMBOL_VARIETY) if is_symbol else -1 - int(random() * _PHRASE_VARIETY)
        if slot not in self._inline:
            self._inline[slot] = Formula.of(self._symbol() if is_symbol else self._phrase())
        return self._inline[slot]

    def display(self, width_em: float) -> Formula:
        """A formula to set apart in a column that is `width_em` wide."""
        return display(self.terms, width_em, self.terms.random() < self._punctuation)

    def _symbol(self) -> Node:
        terms = self.terms
        return terms.variable() if terms.random() < 0.75 else terms.pick(terms.counts + terms.sets + terms.indices)

    def _phrase(self) -> Node:
        terms = self.terms
        roll = terms.random()
        if roll < 0.25:
            return terms.call()
        if roll < 0.48:
            return terms.condition()
        if roll < 0.57:
            return Row(terms.variable(), EQUALS, terms.number())
        if roll < 0.65:
            return Row(terms.pick(terms.sets), EQUALS, bracketed(terms.sequence(), terms.pick(("{}", "()"))))
        if roll < 0.75:
            return terms.pick(
                (
                    Row(terms.function(), relation(":"), terms.sets[0], relation("→"), terms.space()),
                    Row(letter("O"), bracketed(Row(terms.counts[0], operator("log"), terms.counts[0]))),
                    Scripts(bracketed(terms.variable(), "{}"), Row(terms.indices[0], EQUALS, ONE), terms.counts[0]),
                    Fraction(ONE, terms.variable()),
                    Root(terms.variable()),
                )
            )
        subject, em = terms.subject(), 3 + 7 * terms.random()
        if roll < 0.82:
            return Row(subject, EQUALS, terms.summation(min(em, 6.5)))
        if roll < 0.86:
            return Row(subject, EQUALS, Fraction(terms.small(3), terms.small(3)))
        return Row(subject, terms.relation(), terms.expression(em))
