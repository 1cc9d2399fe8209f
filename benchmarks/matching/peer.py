"""Run by the matching benchmark, in GPTCache's own environment.

Reads matrices in turns of cached and asked vectors, and prints which cached row each question got.
"""

import json
import sys
from typing import Any

import numpy as np
from gptcache import Cache
from gptcache.adapter.api import get, put
from gptcache.manager import CacheBase, VectorBase, get_data_manager
from gptcache.processor.pre import get_prompt
from gptcache.similarity_evaluation import SearchDistanceEvaluation


def serve(cached: Any, asked: Any) -> list[int | None]:
    vectors = np.concatenate([cached, asked])
    manager = get_data_manager(
        CacheBase("sqlite", sql_url="sqlite://"),
        VectorBase("faiss", dimension=vectors.shape[1], index_path="unsaved.index"),
        max_size=len(vectors),
    )
    # Each trial starts empty, so nothing may be written for the next one to load.
    manager.flush = manager.close = lambda: None
    cache = Cache()
    cache.init(
        pre_embedding_func=get_prompt,
        embedding_func=lambda row, **_: vectors[int(row)],
        data_manager=manager,
        similarity_evaluation=SearchDistanceEvaluation(),
    )
    for row in range(len(cached)):
        put(str(row), str(row), cache_obj=cache)
    answers = (get(str(row), cache_obj=cache) for row in range(len(cached), len(vectors)))
    return [None if answer is None else int(answer) for answer in answers]


with np.load(sys.argv[1]) as job:
    parts = iter([job[f"arr_{number}"] for number in range(len(job.files))])
    print(json.dumps([serve(cached, asked) for cached, asked in zip(parts, parts, strict=True)]))
