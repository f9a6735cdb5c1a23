"""A search finds a number however it is typed, and a word in a script that the models cannot read."""

import pytest

from citebus.models.scripts import can_read
from citebus.settings import ModelSettings
from citebus.text.search_words import query_words, text_words


def finds(query, text):
    return bool(set(query_words(query)) & set(text_words(text)))


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "84300",
            "84,300",
            "£84,300.00",
            "84 300",
            "84\u00a0300",
            "84'300",
            "84.300",
            "84.300,00",
            "USD84300",
            "٨٤٣٠٠",
        ],
        ["1234567", "1,234,567", "12,34,567", "1.234.567", "1 234 567"],
        ["1250.5", "1,250.50", "1.250,50", "1250,50"],
        ["12.5", "£12.50", "12.50"],
        ["3.4.12", "(3.4.12)", "3.4.12.", "v3.4.12"],
        ["رواتب", "الرواتب", "والرواتب", "بالرواتب", "للرواتب", "الرَّوَاتِب"],
        ["التزام", "الالتزام"],
        ["إجازة", "الاجازه"],
    ],
)
def test_each_spelling_finds_the_others(spellings):
    assert [(query, text) for query in spellings for text in spellings if not finds(query, text)] == []


@pytest.mark.parametrize(
    ("query", "text"),
    [("84300", "4,830"), ("84,300", "300 or 84"), ("3.4.12", "3.4.1, 4.12 and 12"), ("3.1", "3.10"), ("105", "10⁵")],
)
def test_another_number_is_not_found(query, text):
    assert not finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"), [("2024", "on 12.03.2024"), ("4", "items 3,4,5"), ("300", "12 300 page books")]
)
def test_numbers_that_only_stand_together_are_found_alone(query, text):
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "readable"),
    [
        ("rent", True),
        ("TNF α", True),
        ("84300", True),
        ("the fee of Ромашка Ltd", True),
        ("密码", False),
        ("аренда", False),
    ],
)
async def test_an_english_model_cannot_read_other_scripts(query, readable):
    assert await can_read(ModelSettings().embedding, query) is readable


@pytest.mark.parametrize(
    ("query", "right", "others"),
    [
        (
            "Which order came to 61400?",
            "The chairs came to £61,400.",
            ["The desks came to £6,140.", "Order 400 came to £61."],
        ),
        ("合同", "双方签署合同后生效。", ["同事之间应当合作。", "食堂中午开放。", "请在周五之前提交报告。"]),
        (
            "аренда",
            "Аренда оплачивается ежемесячно в течение срока.",
            ["Команда работает.", "Арена закрыта.", "Среда."],
        ),
    ],
)
async def test_the_only_exact_match_is_the_first_hit(system, query, right, others):
    for number, text in enumerate([*others, right]):
        await system.add(f"{number}.txt", text)
    assert (await system.client.search(query)).hits[0].text == right
