"""Runs each scenario in a process of its own, since they need different libraries and releases."""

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
CHATS = {
    "chainlit": "with_chainlit.OnPostgres",
    "adk": "with_adk.OnPostgres",
    "agents-sqlite": "with_agents.OnSQLite",
    "agents-postgres": "with_agents.OnPostgres",
}
DATABASES = {"langgraph-mongodb": "with_langgraph_mongodb.Both", "adk-mysql": "with_adk_mysql.OnMySQL"}
DOCUMENTS = {"llamaindex": "with_llamaindex.OnPostgres", "lightrag": "with_lightrag.OnPostgres"}
WEBUI = {"webui-sqlite": "Installation", "webui-postgres": "OnPostgres"}
# These delete one message, and not a user.
MESSAGES = {
    "mem0-message": "with_mem0.OnPostgres",
    "graphiti-message": "with_graphiti.OnNeo4j",
    "langgraph-message": "with_langgraph.Both",
}


def main() -> None:
    # Each has the environment that it runs in, and its command line.
    scripts = {name: ("frameworks", ["measure.py", kind]) for name, kind in SCENARIOS.items()}
    scripts |= {name: ("chats", ["measure_chats.py", kind]) for name, kind in CHATS.items()}
    scripts |= {name: ("databases", ["measure_chats.py", kind]) for name, kind in DATABASES.items()}
    scripts |= {name: ("rag", ["measure_documents.py", kind]) for name, kind in DOCUMENTS.items()}
    scripts |= {name: ("webui", ["measure_webui.py", kind]) for name, kind in WEBUI.items()}
    scripts["drill"] = ("frameworks", ["drill.py"])
    scripts |= {name: ("frameworks", ["measure_message.py", kind]) for name, kind in MESSAGES.items()}
    scripts |= {name + "-message": ("webui", ["measure_webui_message.py", kind]) for name, kind in WEBUI.items()}
    chosen = [argument for argument in sys.argv[1:] if argument != "--environments"] or list(scripts)
    if not set(chosen) <= set(scripts):
        raise SystemExit("the scenarios are: " + " ".join(scripts))
    if "--environments" in sys.argv:
        print(*{scripts[name][0] for name in chosen})
        return
    print("| Framework | Its own delete | Copies written | Left by its own delete | Left by Unrecall |")
    print("|---|---|--:|--:|--:|", flush=True)
    failed = []
    for name in chosen:
        environment, script = scripts[name]
        python = os.environ[environment.upper() + "_PYTHON"]
        env = {**os.environ, "PYTHONPATH": os.environ["MEM0_GRAPH_PATH"] if name == "mem0-graph" else ""}
        # The frameworks warn about a great deal, which is only worth reading after a failure.
        done = subprocess.run([python, *script], env=env, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            print(done.stderr[-6000:], file=sys.stderr, flush=True)
            failed.append(name)
    if failed:
        raise SystemExit("failed: " + " ".join(failed))


if __name__ == "__main__":
    main()
