"""A very small assistant that remembers what its users say, in the SQLite file assistant.db.

python3 assistant.py fill            creates the file, with three users and their chats
python3 assistant.py recall WORD     prints every memory that the model would be shown for a word
"""

import sqlite3
import sys

SCHEMA = """
CREATE TABLE users (id TEXT PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL UNIQUE);
CREATE TABLE messages (id INTEGER PRIMARY KEY, user_id TEXT NOT NULL REFERENCES users, body TEXT NOT NULL);
CREATE TABLE facts (id INTEGER PRIMARY KEY, message_id INTEGER NOT NULL REFERENCES messages, fact TEXT NOT NULL);
CREATE TABLE prompt_log (id INTEGER PRIMARY KEY, prompt TEXT NOT NULL);
"""

USERS = [
    ("u_1001", "Ilsa Varnhagen", "ilsa@example.com"),
    ("u_1002", "Tobin Marsh", "tobin@example.com"),
    ("u_1003", "Oren Kahl", "oren@example.com"),
]

# Each message comes with the fact that a language model would extract from it.
MESSAGES = [
    ("u_1001", "I was diagnosed with lupus in March this year.", "Has lupus."),
    ("u_1002", "I bought a kayak for the summer holidays.", "Owns a kayak."),
    ("u_1002", "Ilsa Varnhagen has lupus. I train on Sundays.", "Trains on Sundays."),
    ("u_1003", "Please always answer me in short sentences.", "Wants short answers."),
]


def fill(db: sqlite3.Connection) -> None:
    db.executescript(SCHEMA)
    db.executemany("INSERT INTO users VALUES (?, ?, ?)", USERS)
    for user, body, fact in MESSAGES:
        message = db.execute(
            "INSERT INTO messages (user_id, body) VALUES (?, ?)", (user, body)
        ).lastrowid
        db.execute(
            "INSERT INTO facts (message_id, fact) VALUES (?, ?)", (message, fact)
        )
        db.execute(
            "INSERT INTO prompt_log (prompt) VALUES (?)", (f"Extract a fact: {body}",)
        )
    db.commit()


def recall(db: sqlite3.Connection, word: str) -> None:
    found = [
        f"{table}: {text}"
        for table, column in [
            ("messages", "body"),
            ("facts", "fact"),
            ("prompt_log", "prompt"),
        ]
        for (text,) in db.execute(
            f"SELECT {column} FROM {table} WHERE instr(lower({column}), lower(?))",
            (word,),
        )
    ]
    print("\n".join(found) or "Nothing is remembered.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fill"]:
            fill(sqlite3.connect("assistant.db"))
        case ["recall", word]:
            recall(sqlite3.connect("assistant.db"), word)
        case _:
            sys.exit(__doc__)
