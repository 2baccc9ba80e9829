"""WebDataset: tar shards in which each page is an image and a `.json` of the same stem."""

import io
import math
import tarfile
from itertools import islice

from ddr.datasets.export.imagefolder import describe
from ddr.datasets.export.job import Job, json_line

PAGES_PER_SHARD = 1000


def write(job: Job) -> None:
    for name, split in job.splits.items():
        samples, pages = job.samples(name), split.pages
        for shard in range(pages.start // PAGES_PER_SHARD, math.ceil(pages.stop / PAGES_PER_SHARD)):
            room = (shard + 1) * PAGES_PER_SHARD - max(pages.start, shard * PAGES_PER_SHARD)
            with (
                job.stage.stream(job.folder / f"{name}-{shard:06d}.tar") as file,
                tarfile.open(fileobj=file, mode="w") as archive,
            ):
                for sample in islice(samples, room):
                    _add(archive, sample.page.name, sample.image_bytes())
                    _add(archive, f"{sample.stem}.json", json_line(describe(sample, job.classes)))
        next(samples, None)  # counts a last document that just filled its shard


def _add(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))
