"""Runs the canary drill on the sample app, with a small real language model answering from retrieval."""

import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

import model
import scratch
import unrecall

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Assistant(model.Server):
    def __init__(self) -> None:
        self.tokenizer, self.model = (
            AutoTokenizer.from_pretrained(MODEL),
            AutoModelForCausalLM.from_pretrained(MODEL).float(),
        )
        self.answers = 0
        super().__init__()

    def reply(self, request: dict[str, Any]) -> dict[str, Any]:
        prompt = self.tokenizer.apply_chat_template(request["messages"], add_generation_prompt=True, return_tensors="pt")
        tokens = self.model.generate(**prompt, max_new_tokens=48, do_sample=False)[0, prompt["input_ids"].shape[1] :]
        self.answers += 1
        return {"content": self.tokenizer.decode(tokens, skip_special_tokens=True)}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def main() -> None:
    assistant = Assistant()
    with ExitStack() as stack:
        work, name = scratch.directory(stack), scratch.fresh_name()
        # A later line wins, which gives the drill a casefile of its own.
        servers = (Path(__file__).parents[2] / ".dev" / "env").read_text()
        (work / "env").write_text(f"{servers}CASEFILE_URL={scratch.Postgres(stack).url}\n")
        flags = {"env": work / "env", "namespace": name, "task-queue": name, "port": free_port()}
        flags |= {"chat-url": assistant.url, "chat-model": MODEL, "exclude-others": "true"}
        app = ["sampleapp", *(f"-{flag}={value}" for flag, value in flags.items())]
        stack.callback(subprocess.run, [*app, "drop"], check=True)
        subprocess.run([*app, "reset"], check=True)
        server = stack.enter_context(subprocess.Popen([*app, "serve"], stdout=subprocess.PIPE))
        stack.callback(server.terminate)
        if not server.stdout or not server.stdout.readline():
            raise SystemExit("FAIL drill: the sample app did not start")
        with unrecall.working(subprocess.check_output([*app, "config"], text=True)):
            print(flush=True)
            subprocess.run(["starter", "drill"], check=True, timeout=600)
    if not assistant.answers:
        raise SystemExit("FAIL drill: the language model was never asked")
    print(f"\nThe drill passed, with {assistant.answers} answers from {MODEL}.")


if __name__ == "__main__":
    main()
