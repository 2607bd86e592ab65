-- +goose Up

-- Keys that belong to no case, wrapped by UNRECALL_KEY.
CREATE TABLE secrets (
    name    text PRIMARY KEY,
    wrapped bytea NOT NULL
);

-- Every bytea column below is sealed under the case's key, and every uuid column is a keyed digest.
CREATE TABLE cases (
    id             text PRIMARY KEY,
    wrapped_key    bytea,       -- null once the key is destroyed
    key_expires_at timestamptz,
    subject        uuid NOT NULL,
    kind           text NOT NULL DEFAULT '',
    request        uuid NOT NULL,
    idempotency    uuid UNIQUE,
    recheck_of     text NOT NULL DEFAULT '',
    received_at    timestamptz NOT NULL,
    started_at     timestamptz NOT NULL,
    closed_at      timestamptz,
    erased         boolean NOT NULL DEFAULT false, -- some run ended verified, so it is rechecked
    runs           text[] NOT NULL DEFAULT '{}',
    pass           integer NOT NULL DEFAULT 0,
    round          integer NOT NULL DEFAULT 0,
    last_item      integer NOT NULL DEFAULT 0,
    revision       integer NOT NULL DEFAULT 0, -- of the subject
    status         jsonb NOT NULL,
    entry          text NOT NULL DEFAULT ''    -- the latest receipt's id in the audit log
);

CREATE INDEX ON cases (recheck_of);

CREATE TABLE notes (
    case_id text REFERENCES cases,
    name    text,
    sealed  bytea NOT NULL,
    PRIMARY KEY (case_id, name)
);

-- The subject's certain terms, by which a closed case is found and rechecked.
CREATE TABLE terms (
    case_id text REFERENCES cases,
    role    text,
    digest  uuid,
    PRIMARY KEY (case_id, role, digest)
);
CREATE INDEX ON terms (digest);

-- The manifest. When a case closes, its sealed columns go and its digests stay for rechecks.
CREATE TABLE items (
    case_id       text NOT NULL,
    n             integer NOT NULL,
    destination   text NOT NULL,
    collection    text NOT NULL,
    layer         text NOT NULL,
    ref           uuid NOT NULL,
    version       uuid NOT NULL,
    expected      uuid NOT NULL DEFAULT '00000000000000000000000000000000',
    pass          integer NOT NULL,
    seen          integer NOT NULL,
    intended      boolean NOT NULL DEFAULT false,
    reused        boolean NOT NULL DEFAULT false,
    rebuilt       boolean NOT NULL DEFAULT false,
    state         text NOT NULL,
    class         text NOT NULL DEFAULT '',
    action        text NOT NULL DEFAULT '',
    why           text[] NOT NULL DEFAULT '{}',
    lead          integer NOT NULL DEFAULT 0,
    parents       integer[] NOT NULL DEFAULT '{}',
    round         integer NOT NULL DEFAULT 0,
    decision      text NOT NULL DEFAULT '',
    decided_by    text NOT NULL DEFAULT '',
    authenticated boolean NOT NULL DEFAULT false,
    accept_risk   boolean NOT NULL DEFAULT false,
    empty         boolean NOT NULL DEFAULT false,
    refusal       text NOT NULL DEFAULT '',
    facts         bytea,
    body          bytea,
    wording       bytea,
    PRIMARY KEY (case_id, n),
    UNIQUE (ref, version, case_id)
) WITH (fillfactor = 60);

CREATE TABLE scans (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    case_id     text NOT NULL REFERENCES cases,
    search      integer NOT NULL,
    destination text NOT NULL,
    collection  text NOT NULL,
    seeds       integer NOT NULL,
    part        integer NOT NULL,
    place       bytea NOT NULL, -- its range, and how far it has got
    searched    integer NOT NULL DEFAULT 0,
    unreadable  integer NOT NULL DEFAULT 0,
    done        boolean NOT NULL DEFAULT false,
    UNIQUE (case_id, search, destination, collection, seeds, part)
);

-- A hold binds every case, so it is kept by record and outlives the case that placed it.
CREATE TABLE holds (
    ref         uuid NOT NULL,
    case_id     text NOT NULL REFERENCES cases,
    item        integer NOT NULL, -- the item that was decided; the record may derive from it
    ground      text NOT NULL,
    review_by   timestamptz NOT NULL,
    PRIMARY KEY (ref, case_id)
);

-- What goes with a review signal and must not be in it, and the answer to it.
CREATE TABLE tickets (
    id      text PRIMARY KEY,
    case_id text NOT NULL REFERENCES cases,
    sealed  bytea,
    outcome jsonb
);
