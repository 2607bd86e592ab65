"""Runs each scenario in a process of its own, since two of them need different releases of Mem0."""

import os
import subprocess
import sys

SCENARIOS = {
    "mem0-pgvector": "with_mem0.OnPostgres",
    "mem0-weaviate": "with_mem0.OnWeaviate",
    "mem0-graph": "with_mem0.WithGraph",
    "graphiti": "with_graphiti.OnNeo4j",
    "langgraph-store": "with_langgraph.Store",
    "langgraph-checkpoints": "with_langgraph.Checkpoints",
    "langchain-pgvector": "with_langchain.OnPGVector",
    "langchain-pgvectorstore": "with_langchain.OnPGVectorStore",
    "langchain-weaviate": "with_langchain.OnWeaviate",
    "langchain-chat": "with_langchain.ChatHistory",
    "caches": "with_langgraph.Caches",
}


def main() -> None:
    scripts = {name: ["measure.py", kind] for name, kind in SCENARIOS.items()} | {"drill": ["drill.py"]}
    chosen = sys.argv[1:] or list(scripts)
    if not set(chosen) <= set(scripts):
        raise SystemExit("the scenarios are: " + " ".join(scripts))
    print("| Framework | Its own delete | Copies written | Left by its own delete | Left by Unrecall |")
    print("|---|---|--:|--:|--:|", flush=True)
    failed = []
    for name in chosen:
        env = {**os.environ, "PYTHONPATH": os.environ["MEM0_GRAPH_PATH"] if name == "mem0-graph" else ""}
        # The frameworks warn about a great deal, which is only worth reading after a failure.
        done = subprocess.run([sys.executable, *scripts[name]], env=env, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            print(done.stderr[-6000:], file=sys.stderr, flush=True)
            failed.append(name)
    if failed:
        raise SystemExit("failed: " + " ".join(failed))


if __name__ == "__main__":
    main()
