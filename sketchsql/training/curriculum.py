"""What each epoch holds, batch by batch. It follows from the seed and the epoch alone."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from random import Random

from sketchsql.context import Context
from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example
from sketchsql.inference.settings import Settings
from sketchsql.networks.network import Labelled
from sketchsql.query.walk import walk
from sketchsql.synthesis import synthesize
from sketchsql.synthesis.blueprints import blueprints
from sketchsql.synthesis.schemas import build_business, unaided
from sketchsql.synthesis.written import written_queries
from sketchsql.training.lessons import TODAY, Lesson, Teacher
from sketchsql.training.rewording import reworded
from sketchsql.training.sampling import sampled_scene
from sketchsql.training.swapping import with_column_swapped

BATCHES_PER_BUCKET = 100
MOST_REPEATS = 5
WRITTEN_VARIATION = 0.4
"""The written pairs are swapped and reworded less than the files', since most have synonyms already."""


class Curriculum:
    def __init__(self, files: Mapping[str, Sequence[Example]], teacher: Teacher, settings: Settings) -> None:
        self._teacher, self._settings = teacher, settings
        self.lessons = {name: list(teacher.lessons(examples)) for name, examples in files.items()}
        self.skipped = dict(teacher.skipped.most_common())
        if not any(self.lessons.values()):
            causes = "; ".join(f"{cause} ({count})" for cause, count in self.skipped.items())
            raise InputError(f"None of the examples can be trained on: {causes}.")
        self._db_ids = list(dict.fromkeys(e.db_id for part in files.values() for e in part if not e.script))

    def batches(self, epoch: int) -> list[list[Labelled]]:
        settings = self._settings
        rng = Random(f"{settings.seed} {epoch}")
        lessons = [self._varied(lesson, rng) for lesson in self._from_files(epoch)]
        lessons += self._made_up(rng.randrange(2**31))
        rng.shuffle(lessons)
        examples = [Labelled(sampled_scene(lesson, settings, rng), lesson.query) for lesson in lessons]
        size, batches = settings.batch_size, []
        for start in range(0, len(examples), size * BATCHES_PER_BUCKET):
            bucket = sorted(examples[start : start + size * BATCHES_PER_BUCKET], key=_padding_order)
            batches += [bucket[first : first + size] for first in range(0, len(bucket), size)]
        rng.shuffle(batches)
        return batches

    def _varied(self, lesson: Lesson, rng: Random, scale: float = 1.0) -> Lesson:
        varied = lesson
        if rng.random() < scale * self._settings.swapped:
            varied = with_column_swapped(varied, rng)
        if rng.random() < scale * self._settings.reworded:
            varied = reworded(varied, rng)
        return lesson if varied is lesson else next(self._teacher.teachable([varied]), lesson)

    def _from_files(self, epoch: int) -> Iterator[Lesson]:
        """A share of a file is the next stretch of one fixed shuffle, so all of it is seen in turn."""
        for name, lessons in self.lessons.items():
            share = next((share for end, share in self._settings.shares.items() if name.endswith(end)), 1.0)
            order = Random(self._settings.seed).sample(lessons, len(lessons))
            count = round(share * len(order))
            count = max(count, min(self._settings.least_from_file, MOST_REPEATS * count))
            yield from (
                order[position % len(order)] for position in range(epoch * count, (epoch + 1) * count)
            )

    def _made_up(self, seed: int) -> Iterator[Lesson]:
        settings, rng = self._settings, Random(seed)
        if settings.synthesized and self._db_ids:
            for db_id, count in Counter(rng.choices(self._db_ids, k=settings.synthesized)).items():
                context = self._teacher.context(db_id)
                yield from self._synthesized(context, context, count, rng)
        if settings.business_synthesized or settings.business_written:
            every = blueprints(held_out=False)
            drawn = rng.sample(every, math.ceil(settings.business_share * len(every)))
            businesses = [build_business(blueprint, seed) for blueprint in drawn]
            counts = Counter(rng.choices(range(len(businesses)), k=settings.business_synthesized))
            for index, business in enumerate(businesses):
                shown = unaided(business.database, business.hints)
                worded_on = Context(business.database, business.hints)
                yield from self._synthesized(worded_on, shown, counts[index], rng)
                written = self._teacher.teachable(
                    Lesson(question, shown, query)
                    for question, query in written_queries(business, shown.graph, seed)
                    if rng.random() < settings.business_written
                )
                yield from (self._varied(lesson, rng, WRITTEN_VARIATION) for lesson in written)

    def _synthesized(self, worded_on: Context, shown: Context, count: int, rng: Random) -> Iterator[Lesson]:
        today = TODAY + timedelta(days=rng.randint(-180, 360))
        pairs = synthesize(worded_on, count, rng.randrange(2**31), today, check=False)
        return self._teacher.teachable(Lesson(pair.question, shown, pair.query, pair.today) for pair in pairs)


def _padding_order(example: Labelled) -> tuple[int, int]:
    """Batch-mates should be alike in the length of their input and of their query."""
    scene = example.scene
    words = len(scene.linking.tokens) + sum(map(len, map(scene.context.linker.words, scene.items)))
    return words // 6, sum(1 for _ in walk(example.query)) if example.query else 0
