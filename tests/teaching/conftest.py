import pytest


@pytest.fixture
def opened():
    """Keep lessons, and at the end check that none failed unseen."""
    lessons = []
    yield lambda lesson: lessons.append(lesson) or lesson
    for lesson in lessons:
        lesson.refresh()
        lesson.close()
    assert [lesson.failure for lesson in lessons if lesson.failure] == []
