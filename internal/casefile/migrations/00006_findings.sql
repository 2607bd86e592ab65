-- +goose Up

-- What an item's class and action rest on, as the bits of package finding. Until now its reason codes said that.
ALTER TABLE items ADD findings bigint NOT NULL DEFAULT 0;

UPDATE items SET findings = (
    SELECT coalesce(bit_or(1::bigint << bit), 0) FROM (VALUES
        ('echo', 8), ('refers', 11), ('edge', 28), ('conversation', 29), ('derived', 20), ('holds_key', 14),
        ('theirs', 12), ('other_owner', 13), ('note_on_theirs', 15), ('last_holder', 16), ('erased_source', 17), ('repeats_source', 21),
        ('shared_source', 22), ('flush', 30), ('changed', 31), ('unaffected', 23), ('unconfirmed', 2), ('depended_on', 18),
        ('shared_conversation', 19), ('retained', 24), ('key_stays', 25), ('file_outside', 26), ('echo_kept', 27)
    ) codes (code, bit) WHERE code = ANY(why)
) | CASE class WHEN 'sole' THEN 16 WHEN 'mixed' THEN 48 ELSE 0 END -- sure, and shared too
WHERE class <> '' AND facts IS NOT NULL;
