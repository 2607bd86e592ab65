#!/usr/bin/env bash
# Has the real frameworks write to the local servers, erases one user, and counts what is left.
#
#   run.sh [SCENARIO…]    all of them by default; the table goes to standard output
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
# shellcheck source=dev/servers/install.sh
. "$here/../servers/install.sh"

with_frameworks() {
	# spaCy's English model is not on PyPI, and nor is a PyTorch without gigabytes of CUDA.
	from_conda "$1" python=3.12 pip spacy-model-en_core_web_sm=3.8 pytorch-cpu
	pip_install "$1" --requirement "$here/requirements.txt"
	# Mem0 dropped its graph store in 2.0, so the last release with one is installed beside it.
	pip_install "$1" --no-deps --target "$1/mem0-graph" mem0ai==1.0.11
}

with_webui() {
	from_conda "$1" python=3.12 pip pytorch-cpu
	pip_install "$1" --requirement "$here/requirements-webui.txt"
}

# The chat and retrieval libraries need no model, and have environments of their own, which are quick to install.
frameworks=$cache/interop-$(cksum <"$here/requirements.txt" | cut -d' ' -f1)
chats=$cache/interop-chats-$(cksum <"$here/requirements-chats.txt" | cut -d' ' -f1)
databases=$cache/interop-databases-$(cksum <"$here/requirements-databases.txt" | cut -d' ' -f1)
rag=$cache/interop-rag-$(cksum <"$here/requirements-rag.txt" | cut -d' ' -f1)
webui=$cache/interop-webui-$(cksum <"$here/requirements-webui.txt" | cut -d' ' -f1)
environments=$(python3 "$here/main.py" --environments "$@")
[[ $environments != *frameworks* ]] || install_once "$frameworks" with_frameworks
[[ $environments != *chats* ]] || install_once "$chats" from_pypi --requirement "$here/requirements-chats.txt"
[[ $environments != *databases* ]] || install_once "$databases" from_pypi --requirement "$here/requirements-databases.txt"
[[ $environments != *rag* ]] || install_once "$rag" from_pypi --requirement "$here/requirements-rag.txt"
[[ $environments != *webui* ]] || install_once "$webui" with_webui

[ -f "$root/.dev/env" ] || die "the servers are not up; run \`make up\`"
set -a
# shellcheck source=/dev/null
. "$root/.dev/env"
set +a

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$root" && go build -o "$work/" ./worker ./starter)
[[ $environments != *frameworks* ]] || (cd "$root" && go build -o "$work/sampleapp" ./dev/sampleapp/cmd)
[[ $environments != *rag* ]] || (cd "$root" && go build -o "$work/embedder" ./dev/embedder/cmd)

export MEM0_TELEMETRY=false GRAPHITI_TELEMETRY_ENABLED=false LANGSMITH_TRACING=false LANGCHAIN_TRACING_V2=false \
	HF_HUB_DISABLE_TELEMETRY=1 DO_NOT_TRACK=1 TOKENIZERS_PARALLELISM=false PYTHONPYCACHEPREFIX=$cache/interop-pycache \
	MEM0_DIR=$work/mem0 MEM0_GRAPH_PATH=$frameworks/mem0-graph CHAINLIT_APP_ROOT=$work \
	FRAMEWORKS_PYTHON=$frameworks/bin/python CHATS_PYTHON=$chats/bin/python RAG_PYTHON=$rag/bin/python WEBUI_PYTHON=$webui/bin/python \
	DATABASES_PYTHON=$databases/bin/python OPENAI_AGENTS_DISABLE_TRACING=1 PATH=$work:$PATH
cd "$here"
python3 main.py "$@"
