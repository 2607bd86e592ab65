package cases

import (
	"cmp"
	"strings"

	"unrecall/internal/plan"
)

// reasons maps each reason code to a phrase that completes a sentence starting with "It".
var reasons = map[string]string{
	"id":                  "has the subject's id",
	"conversation":        "is of the subject's conversation",
	"name":                "has the full name",
	"alias":               "has an alias",
	"email":               "has an e-mail address",
	"phone":               "has a phone number",
	"contact":             "names a contact",
	"part_of_name":        "has part of the name",
	"initials":            "has the initials",
	"acronym":             "has the acronym",
	"typo":                "is one letter off the name",
	"shared_name":         "has a name that another customer shares",
	"longer_name":         "has the name inside a longer one",
	"other_name":          "has another name given for the subject",
	"common_word":         "has a name that is also an everyday word",
	"owner":               "is owned by the subject",
	"scope":               "is what the request asks to forget",
	"other_owner":         "is owned by someone else",
	"other_party":         "names someone else",
	"general":             "also says other things",
	"subject_node":        "is the subject's node",
	"derived":             "derives from a record that is erased",
	"shared_source":       "has other sources too",
	"id_in_key":           "has the subject's id as part of a key",
	"holds_key":           "holds the key of a record that is erased",
	"flush":               "is in a cache that is emptied whole",
	"returned":            "is back as an earlier case found it",
	"erased_source":       "derives from a record that has gone",
	"unconfirmed":         "may be someone else's, since it was found after an alias, a hold or a recheck",
	"theirs":              "is the subject's own, by its source or its conversation",
	"unsure_id":           "has the subject's id in a field that may not make it theirs",
	"part_of_other":       "is part of a conversation or a record that is not the subject's",
	"refers":              "refers to the subject",
	"depended_on":         "is needed by records that stay",
	"shared_conversation": "stands for a conversation that others are in",
	"serves_other":        "serves another customer",
	"note_on_theirs":      "is a note on a record of the subject's",
	"about_them":          "is someone else's, and tells of the subject",
	"particulars":         "has the subject's details beside their id",
	"last_holder":         "has no owner, and only the subject's records were joined to it",
	"changed":             "was changed by the app, and no longer matches",
	"repeats_source":      "may repeat what its source loses",
	"unaffected":          "loses nothing",
	"retained":            "is kept by law",
	"key_stays":           "keeps the subject's id as its key",
	"file_outside":        "names a file that is out of reach",
	"edge":                "is an edge of a node that goes",
	"hash":                "has the hash of an e-mail address",
	"name_hash":           "has the hash of the subject's name",
	"echo":                "repeats what the subject said, or speaks to or of them",
	"copy":                "has a copy of the subject's words",
	"unmapped":            "is tied to someone by a field or a link that the config gives no role",
	"unknown_language":    "is in a language that has no language file, so the redaction shown is only a guess",
	"misread":             "got an answer from the reader that could not be trusted, so the redaction shown is the rules' own",
	"echo_kept":           "stays, since a policy keeps echoes",
}

// Reasons says why an item is in the manifest, as a sentence without its full stop.
func (it Item) Reasons() string {
	said := make([]string, len(it.Why))
	for i, why := range it.Why {
		said[i] = cmp.Or(reasons[why], why)
	}
	return "It " + strings.Join(said, "; ")
}

// Standing says in words what will happen to the item, or what has happened.
func (it Item) Standing() string { return standing(it.State, it.Action) }

// Standing says in words what will happen to the line's items, or what has happened.
func (l Line) Standing() string {
	if l.Blocked && l.State == plan.Waiting {
		return "blocked by records that depend on it: goes to review"
	}
	return standing(l.State, l.Action)
}

func standing(state plan.State, action plan.Action) string {
	done := map[plan.Action]string{
		plan.Delete: "deleted", plan.Redact: "redacted", plan.Anonymize: "anonymized",
		plan.Shell: "emptied, and left in place for what depends on it", plan.Clear: "cleared of its reference to the subject",
		plan.Retain: "emptied but for what the law wants kept",
	}[action]
	return map[plan.State]string{
		plan.Found: "not yet planned", plan.Waiting: "goes to review", plan.Following: "waits with the record that it derives from",
		plan.Deferred: "to be deleted, once what points to it is decided", plan.Ready: "to be " + done, plan.Done: done,
		plan.Blocked: "blocked: the store refused to delete it", plan.Kept: "kept", plan.Held: "under a legal hold",
		plan.Changed: "no longer as it was found, and read again", plan.Gone: "removed by someone else",
	}[state]
}
