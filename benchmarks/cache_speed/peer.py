"""Run by the cache benchmark in GPTCache's own environment, with its defaults on SQLite and Faiss.

Each line gives a question, its vector, and an answer to store or null to look it up. The reply is
the seconds that this took.
"""

import json
import sys
import time

import numpy as np
from gptcache import Cache
from gptcache.adapter.api import get, put
from gptcache.manager import manager_factory
from gptcache.processor.pre import get_prompt
from gptcache.similarity_evaluation import SearchDistanceEvaluation

vectors = {}
cache = Cache()
cache.init(
    pre_embedding_func=get_prompt,
    embedding_func=lambda question, **_: vectors[question],
    data_manager=manager_factory("sqlite,faiss", vector_params={"dimension": 384}),
    similarity_evaluation=SearchDistanceEvaluation(),
)
for line in sys.stdin:
    question, vector, answer = json.loads(line)
    vectors[question] = np.array(vector, dtype=np.float32)
    started = time.perf_counter()
    if answer is None:
        get(question, cache_obj=cache)
    else:
        put(question, answer, cache_obj=cache)
    print(time.perf_counter() - started, flush=True)
