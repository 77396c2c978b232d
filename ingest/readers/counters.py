"""Spells the number of a list item or heading in the style that the document asks for."""

from string import ascii_lowercase

_ROMAN = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40,
    "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1,
}  # fmt: skip
_LARGEST_SPELLED = 3999


def spell(number: int, style: str) -> str:
    """`style` is how the count starts: 1, 01, a, A, i, I, 一, 壹, 甲 or ①."""
    if not 0 < number <= _LARGEST_SPELLED:
        return str(number)
    match style:
        case "01":
            return f"{number:02}"
        case "a":
            rounds, letter = divmod(number - 1, len(ascii_lowercase))
            return ascii_lowercase[letter] * (rounds + 1)
        case "i":
            return _roman(number)
        case "A" | "I":
            return spell(number, style.lower()).upper()
        case "一":
            spelled = _chinese(number, "零一二三四五六七八九", "十百千")
            return spelled[1:] if spelled.startswith("一十") else spelled
        case "壹":
            return _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
        case "甲" if number <= 10:
            return "甲乙丙丁戊己庚辛壬癸"[number - 1]
        case "①" if number <= 20:
            return chr(ord("①") + number - 1)
    return str(number)


def _roman(number: int) -> str:
    spelled = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        spelled += letters * times
    return spelled


def _chinese(number: int, digits: str, units: str) -> str:
    spelled = ""
    for digit, unit in zip(reversed(str(number)), ["", *units], strict=False):
        if digit != "0":
            spelled = digits[int(digit)] + unit + spelled
        elif spelled and spelled[0] != digits[0]:
            spelled = digits[0] + spelled
    return spelled
