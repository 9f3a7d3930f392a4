"""Rewrites numbers, clock times and durations so that equal ones are spelt alike."""

from __future__ import annotations

import re

_ENGLISH = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: value for value, word in enumerate(_ENGLISH.split())}
_NUMBER_WORDS |= {word: value * 10 for value, word in enumerate(_TENS.split(), start=2)}
_NUMBER_WORDS |= {"twice": 2}
_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_UNITS = {
    1: "s sec second 秒 秒钟",
    60: "min minute 分钟",
    3600: "h hr hour 小时 个小时",
    86_400: "d day 天",
    604_800: "week 周 个周",
    2_592_000: "month 个月",
    31_104_000: "year 年",
}
_SECONDS = {unit: seconds for seconds, units in _UNITS.items() for unit in units.split()}

_ENGLISH_NUMBER = (
    rf"(?ai)\b(?:(?:{'|'.join(_TENS.split())})[ -](?:{'|'.join(_ENGLISH.split()[1:10])})"
    rf"|{'|'.join(_NUMBER_WORDS)})\b"
)
_NUMERAL = "[零一二两三四五六七八九十百千]"
# A lone 一 is usually an article or part of a word, and after 周 a numeral names a weekday.
_CHINESE_NUMBER = (
    rf"(?<![周统唯第])(?:{_NUMERAL}{{2,8}}|(?![零一百千]){_NUMERAL}"
    r"|一(?=[天周年秒点人位]|个?[小月人]|分钟))"
)
_CLOCK = r"(?i)(?<![\w:.])(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap]m))(?![\w:])"
_CHINESE_CLOCK = r"(下午|晚上|上午|早上|凌晨|中午)? ?(\d\d?) ?[点:](半|\d\d)?[分钟]?"
_DURATION = (
    r"(?i)(?<![\w.:/-])(\d{1,6}(?:\.\d{1,3})?)[ -]?"
    r"([a-z]{1,7}\b|个?小时|[分秒]钟|个[月周]|[秒天周年])"
)


def standardise(text: str) -> str:
    """The text with numbers in digits, times as `15:00`, and durations in seconds, as `60s`."""
    text = re.sub(_ENGLISH_NUMBER, _english_number, text)
    text = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)(?:st|nd|rd|th)\b", "", text)
    text = text.replace("half an hour", "30 min").replace("an hour", "1 hour")
    if not text.isascii():
        text = re.sub(_CHINESE_NUMBER, _chinese_number, text.replace("半小时", "30分钟"))
        text = re.sub(rf"(?<![!-~]){_CHINESE_CLOCK}", _chinese_clock, text)
    text = re.sub(_CLOCK, _clock, text, flags=re.ASCII)
    return re.sub(_DURATION, _duration, text, flags=re.ASCII)


def _english_number(match: re.Match[str]) -> str:
    return str(sum(_NUMBER_WORDS[word] for word in re.split("[ -]", match[0].lower())))


def _chinese_number(match: re.Match[str]) -> str:
    total = digit = 0
    for char in match[0]:
        if char in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[char], 0
        else:
            digit = digit * 10 + _DIGITS[char]
    return str(total + digit)


def _clock(match: re.Match[str]) -> str:
    hour, half = int(match[1]), (match[3] or match[4] or "").lower()
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    return f"{hour}:{match[2] or '00'}"


def _chinese_clock(match: re.Match[str]) -> str:
    hour = int(match[2])
    if match[1] in ("下午", "晚上") and hour < 12:
        hour += 12
    return f" {hour}:{'30' if match[3] == '半' else match[3] or '00'} "


def _duration(match: re.Match[str]) -> str:
    unit = match[2].lower()
    seconds = _SECONDS.get(unit) or (len(unit) > 2 and _SECONDS.get(unit.removesuffix("s")))
    return f" {float(match[1]) * seconds:.12g}s " if seconds else match[0]
