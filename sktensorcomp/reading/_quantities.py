"""One spelling for each number, amount and date."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cached_property, lru_cache

from ._grammar import Grammar

_DIGITS = r"\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,9})?|\d{1,18}(?:\.\d{1,9})?"
# Not within a code, an address or a list of digits: A-12, GO:01, 1.2.3.
_BEFORE, _AFTER = r"(?<![\w.,:/#])(?<![^\W\d]-)", r"(?!\w|[.,:/]\d)"
_DAY = r"(?:the )?(?P<day>0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_MOST_WORDS = 8  # in one number
# Other ways to write digits: a true minus sign, .5 and 1 000 000.
_PLAIN_DIGITS = re.compile(
    r"(\u2212(?=\d))|(?<![\w.])(\.)(?=\d)|(\b\d{1,3}(?:\s\d{3}){2,}\b)"
)


class Quantities:
    """Writes *$5m* as *5000000 dollar*, and *July 4th, 1951* as *4 July 1951*."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._values = {w: Decimal(v) for v, ws in grammar.values.items() for w in ws}
        self._units = _by_spelling(grammar.units) | _by_spelling(grammar.currencies)
        self._months = _by_spelling(grammar.months)
        # Short forms, such as "bn" and "viii", are numbers only in some places.
        self._words = _any_of(
            w for w, n in self._values.items() if n >= 1 and w in grammar.numerals
        )
        self._romans = _any_of(filter(re.compile("[ivx]+").fullmatch, self._values))
        self._currencies = _any_of(_by_spelling(grammar.currencies))
        scales = [word for word, value in self._values.items() if value >= 1000]
        self._scales = _any_of(scales)
        self._safe_scales = _any_of(w for w in scales if w[1:])  # "5m" may be metres
        self.may_be_in = _pattern(rf"\d|\b(?:{self._words}|{self._romans})\b").search

    def standardize(self, text: str) -> str:
        """Rewrite the quantities in a string, unless it is an address."""
        if "://" in text or not self._values:  # 1,500 is 1.5 in some languages
            return text
        text = _PLAIN_DIGITS.sub(
            lambda found: (
                "-" if found[1] else "0." if found[2] else "".join(found[3].split())
            ),
            text,
        )
        for date in self._dates:
            text = date.sub(self._date, text)
        text = self._range.sub(self._both_ends, self._roman.sub(self._arabic, text))
        return self._quantity.sub(self._amount, text)

    @cached_property
    def _roman(self) -> re.Pattern:
        return _pattern(rf"\b([^\W\d]+) ({self._romans})(?![\w'-])")

    @cached_property
    def _range(self) -> re.Pattern:
        currencies, scales = self._currencies, self._safe_scales
        return _pattern(
            rf"{_BEFORE}(?<!-)({currencies}|)({_DIGITS})(?:[-\u2013]| to )(?!0\d)"
            rf"({_DIGITS})(?![-\d]|[.,:/]\d)( ?(?:{scales})\b|)"
        )

    @cached_property
    def _quantity(self) -> re.Pattern:
        return _pattern(
            rf"{_BEFORE}(?:(?P<currency>{self._currencies}) ?)?"
            rf"(?P<number>(?:{_DIGITS}|(?:half )?(?:a )?(?:{self._words})\b)"
            rf"(?:[ -](?:and )?(?:{self._words})\b){{0,{_MOST_WORDS}}})"
            rf"(?: ?(?P<scale>(?(currency){self._scales}|{self._safe_scales})))?"
            rf"(?:(?P<ordinal>st|nd|rd|th)|[ -]?(?P<unit>{_any_of(self._units)})s?)?"
            + _AFTER
        )

    @cached_property
    def _dates(self) -> list[re.Pattern]:
        month = rf"(?P<month>{_any_of(self._months)})(?:\.(?= \d))?"
        forms = (
            rf"{_DAY}(?: of |[ -]){month}(?:,?[ -]{_YEAR})?",
            rf"{month} {_DAY}(?:,? {_YEAR})?",
            rf"{month},? (?:of )?{_YEAR}",
            rf"{_YEAR}[-/](?P<month>\d\d?)[-/]{_DAY}(?:[T ]00:00:00Z?)?",
            rf"{_DAY}[./-](?P<month>\d\d?)[./-]{_YEAR}(?P<either>)",
            rf"(?P<month>\d\d?)[/-]{_DAY}[/-]{_YEAR}(?P<either>)",
        )
        return [_pattern(_BEFORE + form + _AFTER) for form in forms]

    def _date(self, match: re.Match) -> str:
        parts, months = match.groupdict(), dict(enumerate(self._grammar.months, 1))
        day, month = int(parts.get("day") or 0), parts["month"].lower()
        if month.isdigit():
            # In 04/07/1951, either number may be the month.
            is_doubtful = "either" in parts and day in months and day != int(month)
            if is_doubtful or int(month) not in months:
                return match[0]
            month = months[int(month)]
        words = day, self._months.get(month, month).capitalize(), parts["year"]
        return " ".join(map(str, filter(None, words)))

    def _arabic(self, match: re.Match) -> str:
        before, numeral, grammar = match[1].lower(), match[2].lower(), self._grammar
        is_number = numeral[1:] and before not in grammar.determiners  # "the IV drip"
        if is_number or before in grammar.numbered:
            return f"{match[1]} {self._values[numeral]}"
        return match[0]

    def _both_ends(self, match: re.Match) -> str:
        """Write *$5-10 million* as *$5 million to $10 million*."""
        currency, low, high, scale = match.groups()
        is_shared = float(low.replace(",", "")) < float(high.replace(",", ""))
        return f"{currency}{low}{scale * is_shared} to {currency}{high}{scale}"

    def _amount(self, match: re.Match) -> str:
        number, grammar = match["number"].lower().replace(",", ""), self._grammar
        words = re.split("[ -]", f"{number} {match['scale'] or ''}".lower().strip())
        units = [match[name] for name in ("currency", "unit") if match[name]]
        if match["ordinal"]:
            ordinals = {str(i): word for i, word in enumerate(grammar.ordinals, 1)}
            return ordinals.get(number, match[0])
        if number[0].isdigit() and not (units or words[1:]):
            # 5.0 is 5, but 007 is not 7, nor version 3.10 version 3.1.
            return re.sub(r"\.0+$", "", number)
        before, value = (
            match.string[: match.start()].lower().split()[-1:],
            self._value(words),
        )
        skipped = grammar.skipped_in_predicates if value == 1 else grammar.negations
        is_word = match[0].isalpha() and not skipped.isdisjoint(before)  # "no one"
        # Case tells mM from mm, and 3M and 5G are names.
        spellings = (u if u in self._units or not u[1:] else u.lower() for u in units)
        names = dict.fromkeys(map(self._units.get, spellings))
        is_scale = match[0][-2:] == f"{number[-1]}m" and match.end() < len(match.string)
        if value is None or is_word or None in names or is_scale:  # "5m people"
            return match[0]
        return " ".join([f"{value.normalize():f}", *map(str, names)])

    def _value(self, words: list[str]) -> Decimal | None:
        """Add up *two hundred and five*; give None for *two three* or *one and two*."""
        groups: list[Decimal] = []  # as in 5000000, 200 and 5
        for word in words:
            value = Decimal(word) if word[0].isdigit() else self._values.get(word)
            if value is None:  # "a" or "and"
                if groups and 1 <= groups[-1] < 100:
                    return None
            elif word.isalpha() and (value >= 100 or 0 < sum(groups) < value == 12):
                smaller = sum(each for each in groups if each <= value)
                groups = [each for each in groups if each > value]
                groups.append(value * (smaller or 1))
            elif groups and (
                groups[-1] < 20 or groups[-1] % (10 if value < 10 else 100)
            ):
                return None
            else:
                groups.append(value)
        return sum(groups, Decimal())


quantities_of = lru_cache(8)(Quantities)


def _by_spelling(names: Mapping[str, Iterable[str]]) -> dict[str, str]:
    return {w.replace("_", " "): key for key, ws in names.items() for w in (key, *ws)}


def _any_of(words: Iterable[str]) -> str:
    longest_first = map(re.escape, sorted(words, key=len, reverse=True))
    return f"(?a:{'|'.join(longest_first) or '(?!)'})"  # or a dotless i would match i


def _pattern(text: str) -> re.Pattern:
    return re.compile(text, re.IGNORECASE)
