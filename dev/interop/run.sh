#!/usr/bin/env bash
# Has the real frameworks write to the local servers, erases one user, and counts what is left.
#
#   run.sh [SCENARIO…]    all of them by default; the table goes to standard output
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
# shellcheck source=dev/servers/install.sh
. "$here/../servers/install.sh"

# Mem0 dropped its graph store in 2.0, so the last release with one is installed beside it.
mem0_graph=mem0ai==1.0.11
python=$cache/interop-$(cksum <"$here/requirements.txt" | cut -d' ' -f1)

if [ ! -f "$python/installed" ]; then
	program=$(conda_program) || die "this needs micromamba, mamba or conda; see https://mamba.readthedocs.io"
	say "Installing the frameworks into $python; this takes a few minutes, once"
	rm -rf "$python"
	# spaCy's English model is not on PyPI, and nor is a PyTorch without gigabytes of CUDA.
	"$program" create --yes --quiet --prefix "$python" --override-channels --channel conda-forge \
		python=3.12 pip spacy-model-en_core_web_sm=3.8 pytorch-cpu >&2
	pip=("$python/bin/python" -m pip install --quiet --no-compile --root-user-action ignore)
	"${pip[@]}" --requirement "$here/requirements.txt" >&2
	"${pip[@]}" --no-deps --target "$python/mem0-graph" "$mem0_graph" >&2
	touch "$python/installed"
fi

[ -f "$root/.dev/env" ] || die "the servers are not up; run \`make up\`"
set -a
# shellcheck source=/dev/null
. "$root/.dev/env"
set +a

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$root" && go build -o "$work/" ./worker ./starter && go build -o "$work/sampleapp" ./dev/sampleapp/cmd)

export MEM0_TELEMETRY=false GRAPHITI_TELEMETRY_ENABLED=false LANGSMITH_TRACING=false LANGCHAIN_TRACING_V2=false \
	HF_HUB_DISABLE_TELEMETRY=1 DO_NOT_TRACK=1 TOKENIZERS_PARALLELISM=false PYTHONPYCACHEPREFIX=$python/pycache \
	MEM0_DIR=$work/mem0 MEM0_GRAPH_PATH=$python/mem0-graph PATH=$work:$PATH
cd "$here"
"$python/bin/python" main.py "$@"
