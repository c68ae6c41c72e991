"""Whether a question asks for a number of things that cannot be divided."""

import re


def asks_for_count(question_text: str) -> bool:
    return bool(re.search("(?:多少|几)[人个本辆棵]", question_text))
