"""The real all-MiniLM-L6-v2, as its ONNX build, and a scripted language model, behind OpenAI's API."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from story import HIS_OWN, Turn

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
NAME = "all-MiniLM-L6-v2"
DIMENSIONS = 384


@cache
def load() -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer, onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)


def embed(text: str) -> list[float]:
    """Pools and normalizes as sentence-transformers does for this model."""
    tokenizer, session = load()
    encoded = tokenizer.encode(text)
    ids = numpy.array([encoded.ids[: sum(encoded.attention_mask)]], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return (mean / numpy.linalg.norm(mean)).tolist()


class Server(ThreadingHTTPServer):
    """Answers Mem0's extraction prompts with what `turn` says."""

    turn: Turn = HIS_OWN

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        load()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def remembered(self) -> str:
        return self.turn.text

    def reply(self, request: dict[str, Any]) -> dict[str, Any]:
        facts = self.turn.facts
        if not request.get("tools"):
            memory = {"id": "0", "text": self.remembered(), "event": "ADD"}
            return {"content": json.dumps({"facts": [self.remembered()], "memory": [memory]})}
        name = request["tools"][0]["function"]["name"]
        if name == "extract_entities":
            entities = [{"entity": e, "entity_type": "thing"} for f in facts for e in (f.source, f.target)]
        elif name.startswith("establish_relation"):
            entities = [{"source": f.source, "relationship": f.relation, "destination": f.target} for f in facts]
        else:
            return {"content": ""}
        function = {"name": name, "arguments": json.dumps({"entities": entities})}
        return {"tool_calls": [{"id": "0", "type": "function", "function": function}]}


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer: dict[str, Any]
        if self.path.endswith("/embeddings"):
            texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
            answer = {"data": [{"index": i, "embedding": embed(text)} for i, text in enumerate(texts)]}
        else:
            answer = {"choices": [{"index": 0, "message": {"role": "assistant", **self.server.reply(request)}}]}
        self.send(answer)

    def do_GET(self) -> None:
        self.send({"data": [{"id": "stand-in", "object": "model"}]})

    def send(self, answer: dict[str, Any]) -> None:
        body = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
