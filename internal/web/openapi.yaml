openapi: 3.0.3
info:
  title: Unrecall
  version: "1"
  description: >-
    Erase one customer from an AI memory system, and follow the case to its receipt.
    A body may be 1 MiB at most, and unknown fields in it are refused.
security:
  - token: []
paths:
  /v1/erasures:
    get:
      operationId: listErasures
      summary: The cases, those still to be carried out first and by their due dates
      x-roles: [requester, reviewer]
      parameters:
        - $ref: "#/components/parameters/State"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {$ref: "#/components/responses/Cases"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
    post:
      operationId: startErasure
      summary: Start a case
      x-roles: [requester]
      parameters:
        - name: Idempotency-Key
          in: header
          description: Makes a repeat return the first case. Each token has its own keys. Without one, every call starts a case.
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Request"}
      responses:
        "202": {$ref: "#/components/responses/Started"}
        "200": {$ref: "#/components/responses/Started"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "422": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/search:
    post:
      operationId: searchErasures
      summary: The cases of a subject or a reference, closed ones too
      description: A search by subject needs the role reviewer. A term must be given whole.
      x-roles: [requester, reviewer]
      parameters:
        - $ref: "#/components/parameters/State"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give one of the two.
              additionalProperties: false
              properties:
                subject: {$ref: "#/components/schemas/Party"}
                reference: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Cases"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}:
    parameters:
      - $ref: "#/components/parameters/Case"
    get:
      operationId: getStatus
      summary: Where a case stands, in each destination
      x-roles: [requester, reviewer]
      responses:
        "200":
          description: The status. It holds references and counts only.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        "401": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/items:
    parameters:
      - $ref: "#/components/parameters/Case"
    get:
      operationId: listItems
      summary: The manifest of an open or planned case, with its texts
      x-roles: [reviewer]
      parameters:
        - {name: pending, in: query, description: Only the items that wait for review., schema: {type: boolean, default: false}}
        - {name: after, in: query, description: The `next` of the page before., schema: {$ref: "#/components/schemas/ItemId"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
      responses:
        "200":
          description: A page of items. This is personal data.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Item"}}
                  next: {$ref: "#/components/schemas/ItemId"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/decisions:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: decide
      summary: Decide waiting items, as the token's name
      description: It returns once the decision has been written or refused, and waits up to 20 seconds for the stores.
      x-roles: [reviewer]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Review"}
      responses:
        "200": {$ref: "#/components/responses/Outcome"}
        "409": {$ref: "#/components/responses/Outcome"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/receipt:
    parameters:
      - $ref: "#/components/parameters/Case"
    get:
      operationId: getReceipt
      summary: The receipt of a case's latest finished run
      x-roles: [requester, reviewer]
      responses:
        "200":
          description: The receipt. It holds no name of the subject, text or record key.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Receipt"}
        "401": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/common:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: reviewCommon
      summary: Send to review what an open case has passed over as too common
      x-roles: [reviewer]
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/approve:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: approve
      summary: Let the plan go ahead, as the token's name
      x-roles: [reviewer]
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/cancel:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: cancel
      summary: Stop after the batch under way, or give up an incomplete case
      x-roles: [reviewer]
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/retry:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: retry
      summary: Try a failing destination now, or finish an incomplete case
      x-roles: [reviewer]
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/skip:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: skip
      summary: Go on without a destination, to incomplete at best
      x-roles: [reviewer]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [destination]
              properties:
                destination: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/done:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: done
      summary: Say that a manual step was carried out. The receipt gives it as the caller's word
      x-roles: [reviewer]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [destination]
              properties:
                destination: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/extend:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: extend
      summary: Move the due date once, to three months from receipt under gdpr or 90 days under ccpa
      x-roles: [reviewer]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string, maxLength: 200, description: For the letter and the receipt. It must not name the subject.}
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/close:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: close
      summary: Close a request that was withdrawn or filed by mistake, and stop its cases
      x-roles: [reviewer]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string, maxLength: 200, description: For the audit log. It must not name the subject.}
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/run:
    parameters:
      - $ref: "#/components/parameters/Case"
    post:
      operationId: run
      summary: Carry out the open request of a dry run or a stopped case. The answer is the new case's status
      x-roles: [requester]
      responses:
        "200": {$ref: "#/components/responses/Acted"}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "403": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "410": {$ref: "#/components/responses/Error"}
        "413": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/letter:
    parameters:
      - $ref: "#/components/parameters/Case"
    get:
      operationId: getLetter
      summary: The answer to the customer, on the outcome or on an extension
      x-roles: [requester, reviewer]
      responses:
        "200":
          description: Plain text, or a page if `Accept` has text/html.
          content:
            text/plain: {}
            text/html: {}
        "400": {$ref: "#/components/responses/Error"}
        "401": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/erasures/{case}/evidence:
    parameters:
      - $ref: "#/components/parameters/Case"
    get:
      operationId: getEvidence
      summary: The signed bundle of a case's latest finished run
      x-roles: [requester, reviewer]
      responses:
        "200":
          description: The bundle's files, to unpack and give to `starter check`.
          content:
            application/zip: {}
        "401": {$ref: "#/components/responses/Error"}
        "404": {$ref: "#/components/responses/Error"}
        "409": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /v1/inventory:
    get:
      operationId: getInventory
      summary: What a delete does, and what outlives it
      x-roles: [requester, reviewer]
      responses:
        "200":
          description: The inventory, for a delete made today.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Inventory"}
        "401": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
  /v1/openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This file
      security: []
      responses:
        "200":
          description: This file.
          content:
            application/yaml: {}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: One of `http.tokens` in the config. It needs one of the operation's `x-roles`.
  parameters:
    Case: {name: case, in: path, required: true, schema: {type: string}}
    State: {name: state, in: query, description: Only cases in this state. It can be repeated., schema: {$ref: "#/components/schemas/State"}}
    After: {name: after, in: query, description: The `next` of the page before., schema: {type: string}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
  responses:
    Cases:
      description: A page of cases, each as it last published its status.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [cases]
            properties:
              cases: {type: array, items: {$ref: "#/components/schemas/Status"}}
              next: {type: string}
    Acted:
      description: The case has been told. Its status may not show the effect yet.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Status"}
    Started:
      description: 202 for a new case, and 200 for one that the Idempotency-Key had already started.
      headers:
        Location: {required: true, description: The path of its status., schema: {type: string}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Status"}
    Outcome:
      description: 200 if every item took or accepted the decision, and 409 if any did not. Those counted in `taken` have been carried out, either way.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [taken]
            properties:
              taken: {type: integer}
              accepted: {type: array, description: Items whose records are still to be written. One that cannot be returns to the queue., items: {$ref: "#/components/schemas/ItemId"}}
              stale: {type: array, description: Items that are no longer as they were shown. Each returns under a new id., items: {$ref: "#/components/schemas/ItemId"}}
              refused: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
              code: {type: string, enum: [not_taken]}
              error: {type: string}
    Error:
      description: The cause, and what to do about it.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [code, error]
            properties:
              code:
                type: string
                enum: [invalid, unauthorized, forbidden, cross_origin, not_found, no_receipt, closed, too_large, key_reused, rate_limited, unavailable]
              error: {type: string}
  schemas:
    Texts: {type: array, items: {type: string}}
    Time: {type: string, format: date-time}
    ItemId: {type: string, pattern: "^m[0-9]+$"}
    Trigger: {type: string, enum: [gdpr, ccpa, business]}
    Class: {type: string, enum: [sole, mixed, uncertain]}
    Decision: {type: string, enum: [delete, redact, anonymize, keep, hold]}
    State:
      type: string
      enum: [running, awaiting_approval, awaiting_review, needs_attention, planned, erased, erased_with_exceptions,
        nothing_found, incomplete, cancelled, refused]
    Party:
      type: object
      description: It needs an id, a name, an e-mail or a phone.
      additionalProperties: false
      properties:
        id: {type: string}
        ids: {type: array, maxItems: 100, items: {type: string}, description: "Further ids, each as good as `id`."}
        kind: {type: string, enum: [person, organization], default: person}
        name: {type: string}
        aliases: {$ref: "#/components/schemas/Texts"}
        emails: {$ref: "#/components/schemas/Texts"}
        phones: {$ref: "#/components/schemas/Texts"}
        conversations: {$ref: "#/components/schemas/Texts"}
        contacts: {type: array, items: {$ref: "#/components/schemas/Party"}}
    Request:
      type: object
      additionalProperties: false
      description: Without a scope, it needs a subject and a trigger. With one, the subject is the owner, whose account stays, and the trigger defaults to business.
      properties:
        subject: {$ref: "#/components/schemas/Party"}
        scope: {$ref: "#/components/schemas/Scope"}
        trigger: {$ref: "#/components/schemas/Trigger"}
        requested_by: {type: string, maxLength: 200, description: Defaults to the token's name.}
        mixed: {type: string, enum: [review, delete, redact, anonymize], default: review, description: What mixed items get without review.}
        accept_risk: {type: boolean, description: Needed to anonymize under gdpr and ccpa.}
        echoes:
          type: string
          enum: [review, redact, keep]
          description: What echoes get without review. The default is review, or redact if `mixed` is a policy. Keep is an exception on the receipt.
        review_common: {type: boolean, description: "Review possible matches however common they are, in place of passing them over."}
        reference: {type: string, maxLength: 200, description: "Your own ticket number. It is kept for good, so it is refused if it matches the subject or has an @."}
        dry_run: {type: boolean}
        received_at: {type: string, description: A date or an RFC 3339 time. It sets the due date.}
    Scope:
      type: object
      description: Up to 1,000 records and conversations, or a topic, or what has expired. An empty or null scope is refused.
      additionalProperties: false
      properties:
        records:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [in, key]
            properties:
              in: {type: string, description: "Its collection, as destination/name."}
              key: {type: string, maxLength: 1024}
              text: {type: string, description: "What it said, if the app has deleted it already."}
        conversations: {$ref: "#/components/schemas/Texts"}
        topic: {type: string, maxLength: 200, description: It needs a subject.}
        expired: {type: boolean, description: The records that are past their collection's `expire`.}
    Extent:
      type: object
      description: Set if the request has a scope. The subject is then not erased.
      additionalProperties: false
      properties:
        records: {type: integer}
        conversations: {type: integer}
        topic: {type: boolean}
        expired: {type: boolean}
        said_elsewhere: {type: integer, description: "The owner's other messages that say the same, and stay."}
    Review:
      type: object
      description: Give either `items` or `all`.
      additionalProperties: false
      required: [decision]
      properties:
        decision: {$ref: "#/components/schemas/Decision"}
        items: {type: array, maxItems: 50000, items: {$ref: "#/components/schemas/ItemId"}}
        all: {type: string, enum: [mixed, uncertain, echoes]}
        conversation_of: {type: string, pattern: "^m[0-9]+$", description: "With all echoes, only those in this item's conversation."}
        accept_risk: {type: boolean, description: Needed to anonymize under gdpr and ccpa.}
        ground: {type: string, maxLength: 200, description: For hold. It goes on the receipt.}
        review_by: {type: string, description: For hold. A date or an RFC 3339 time.}
        wording:
          type: string
          description: Replaces one text of one item, under redact or anonymize. At most 16 KiB, and it must not name the subject.
        field: {type: string, description: "The name, from the item's `fields`, of the text that the wording replaces. The default is the chief one with a match."}
    Refusal:
      type: object
      additionalProperties: false
      required: [signal, why]
      properties:
        signal: {type: string}
        item: {$ref: "#/components/schemas/ItemId"}
        why: {type: string}
    Closure:
      type: object
      description: An officer closed the request.
      additionalProperties: false
      required: [at, reason]
      properties:
        by: {type: string}
        authenticated: {type: boolean}
        at: {$ref: "#/components/schemas/Time"}
        reason: {type: string}
    Status:
      type: object
      additionalProperties: false
      required: [case, state, trigger, started_at, overdue, pending, destinations]
      properties:
        case: {type: string}
        state: {$ref: "#/components/schemas/State"}
        scope: {$ref: "#/components/schemas/Extent"}
        step: {type: string}
        progress: {type: array, items: {type: string}, description: What a running step is on and how far it has got.}
        why: {type: string}
        trigger: {type: string}
        started_at: {$ref: "#/components/schemas/Time"}
        due_at: {$ref: "#/components/schemas/Time"}
        overdue: {type: boolean, description: "The due date has ended, and the request has not been carried out."}
        reference: {type: string}
        extension: {$ref: "#/components/schemas/Extension"}
        request: {type: string, description: "The same for all cases of one request: the id of the first."}
        received_at: {$ref: "#/components/schemas/Time"}
        followed_by: {type: string, description: "The case that the request now stands as, if it is another."}
        met: {type: boolean, description: Some case has carried the request out.}
        closure: {$ref: "#/components/schemas/Closure"}
        unmet: {type: boolean, description: "It ended with nobody erased, and the request is neither closed nor taken up by another case."}
        pending: {type: integer, description: How many items wait for review.}
        waiting:
          type: array
          description: The first 100 of them.
          items:
            type: object
            additionalProperties: false
            required: [id, class, why]
            properties:
              id: {$ref: "#/components/schemas/ItemId"}
              class: {$ref: "#/components/schemas/Class"}
              why: {$ref: "#/components/schemas/Texts"}
              refusal: {type: string}
        read_at: {type: string}
        destinations: {type: array, items: {$ref: "#/components/schemas/Destination"}}
        steps:
          type: array
          description: The manual steps that are not marked done. Once all else is done, attention has each too, with the code manual.
          items:
            type: object
            additionalProperties: false
            required: [destination, instructions]
            properties:
              destination: {type: string}
              instructions: {type: string}
        attention:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [destination, code, cause]
            properties:
              destination: {type: string}
              code: {type: string}
              cause: {type: string}
        refused: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
        exceptions: {type: array, items: {$ref: "#/components/schemas/Exception"}}
    Destination:
      type: object
      additionalProperties: false
      required: [name, state, found, deleted, rewritten, kept, held, left]
      properties:
        name: {type: string}
        state: {type: string, enum: [pending, verified, failed, skipped, inconclusive]}
        found: {type: integer}
        deleted: {type: integer}
        rewritten: {type: integer}
        kept: {type: integer}
        held: {type: integer}
        absent: {type: integer, description: Removed by someone else first.}
        cleared: {type: integer, description: "Of the rewritten, those that only lost a reference."}
        retained: {type: integer, description: "Of the rewritten, those that were emptied and are kept by law."}
        left: {type: integer}
        problems: {$ref: "#/components/schemas/Texts"}
        kind: {type: string, description: On a receipt.}
        summary: {type: string, description: On a receipt.}
        calls:
          type: array
          description: "On a receipt: what a service was asked and answered, the latest last."
          items:
            type: object
            additionalProperties: false
            properties:
              action: {type: string, enum: [check, delete]}
              answer: {type: string, enum: [present, absent, deleted, refused, accepted, failed]}
              count: {type: integer}
              last: {$ref: "#/components/schemas/Time"}
        checks:
          type: object
          description: On a receipt.
          additionalProperties: false
          properties:
            searched: {type: integer}
            unreadable: {type: integer}
            read_back: {type: integer}
            vectors_recalled: {type: integer}
            vectors_compared: {type: integer}
            control: {type: string, enum: [intact, lost, no_control]}
    Exception:
      type: object
      description: A place where the subject may remain.
      additionalProperties: false
      required: [kind, text]
      properties:
        kind:
          type: string
          description: >-
            Among them retained, retained_rows, hold, unlisted, unreadable, unreached, passed_over, echoes, untraced, key_stays, file_outside, cache, owner_only, no_id,
            id_only, unverified, skipped, typed_input, uneditable and undated.
        ground: {type: string}
        fields: {type: string, description: What stays of a retained row.}
        destination: {type: string}
        name: {type: string}
        count: {type: integer}
        until: {$ref: "#/components/schemas/Time"}
        text: {type: string}
    Item:
      type: object
      additionalProperties: false
      required: [id, destination, collection, key, class, state, why, text]
      properties:
        id: {$ref: "#/components/schemas/ItemId"}
        destination: {type: string}
        collection: {type: string}
        key: {type: string}
        class: {$ref: "#/components/schemas/Class"}
        state: {type: string, enum: [found, waiting, following, deferred, ready, blocked, done, kept, held, gone, changed]}
        action: {type: string, enum: [delete, redact, anonymize, shell, clear, retain]}
        decision: {$ref: "#/components/schemas/Decision"}
        decided_by: {type: string}
        follows: {$ref: "#/components/schemas/ItemId"}
        why: {$ref: "#/components/schemas/Texts"}
        others: {$ref: "#/components/schemas/Texts"}
        refusal: {type: string}
        text: {type: string}
        spans: {$ref: "#/components/schemas/Spans"}
        fields:
          type: array
          description: The record, value by value. Inside JSON, a name is a path.
          items:
            type: object
            additionalProperties: false
            required: [name, text]
            properties:
              name: {type: string}
              text: {type: string}
              spans: {$ref: "#/components/schemas/Spans"}
        owners: {$ref: "#/components/schemas/Texts"}
        conversation: {type: string}
        echoes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [clause, repeats]
            properties:
              clause: {type: string, description: What redact drops.}
              repeats: {type: string, description: The subject's sentence.}
              copy: {type: boolean, description: It was found by the fingerprints of the subject's texts.}
              apart: {type: boolean, description: It is a copy that no policy decides.}
        preview:
          type: object
          description: For a waiting item, what each decision would do.
          additionalProperties: false
          required: [redact, anonymize, delete]
          properties:
            redact: {$ref: "#/components/schemas/Effect"}
            anonymize: {$ref: "#/components/schemas/Effect"}
            delete: {$ref: "#/components/schemas/Effect"}
    Spans:
      type: array
      description: The mentions and echoes, as half-open byte offsets into the UTF-8 of `text`.
      items: {type: array, minItems: 2, maxItems: 2, items: {type: integer}}
    Extension:
      type: object
      additionalProperties: false
      required: [at, reason, first_due]
      properties:
        by: {type: string}
        authenticated: {type: boolean}
        at: {$ref: "#/components/schemas/Time"}
        reason: {type: string}
        first_due: {$ref: "#/components/schemas/Time"}
    Effect:
      type: object
      additionalProperties: false
      properties:
        text: {type: string, description: The new text.}
        changes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [field, before, after]
            properties:
              field: {type: string}
              before: {type: string}
              after: {type: string}
        deleted: {type: boolean}
        shell: {type: boolean, description: "It stays even if empty, since other records need it."}
        retained: {type: boolean, description: It is emptied but for what the law wants kept.}
        refusal: {type: string}
        derived: {type: array, maxItems: 20, items: {$ref: "#/components/schemas/Linked"}}
        edges: {type: array, maxItems: 20, items: {$ref: "#/components/schemas/Linked"}}
        unlisted: {type: object, description: How many more there are of each fate., additionalProperties: {type: integer}}
    Linked:
      type: object
      additionalProperties: false
      required: [destination, collection, text, fate]
      properties:
        destination: {type: string}
        collection: {type: string}
        text: {type: string}
        fate: {type: string, enum: [goes, rebuilt, stays, reviewed]}
        of_subject: {type: boolean, description: An edge that touches the subject's own node.}
    Receipt:
      type: object
      additionalProperties: false
      required: [format, case, runs, state, subject, requested_by, trigger, received_at, started_at, closed_at, destinations, decisions, exceptions, notes]
      properties:
        format: {type: integer}
        case: {type: string}
        runs: {$ref: "#/components/schemas/Texts"}
        state: {$ref: "#/components/schemas/State"}
        why: {type: string}
        scope: {$ref: "#/components/schemas/Extent"}
        subject: {type: string, description: A keyed digest.}
        requested_by: {type: string}
        requested_via: {type: string, description: "The name of the token that started the case, if one did."}
        trigger: {$ref: "#/components/schemas/Trigger"}
        searched_by: {type: array, items: {type: string, enum: [id, name, email, phone]}}
        recheck_of: {type: string}
        received_at: {$ref: "#/components/schemas/Time"}
        due_at: {$ref: "#/components/schemas/Time"}
        started_at: {$ref: "#/components/schemas/Time"}
        closed_at: {$ref: "#/components/schemas/Time"}
        reference: {type: string}
        controller:
          type: object
          additionalProperties: false
          properties:
            name: {type: string}
            contact: {type: string}
        extension: {$ref: "#/components/schemas/Extension"}
        closure: {$ref: "#/components/schemas/Closure"}
        earlier:
          type: array
          description: The request's earlier cases that changed something.
          items:
            type: object
            additionalProperties: false
            properties:
              case: {type: string}
              deleted: {type: integer}
              rewritten: {type: integer}
        approved: {type: boolean}
        acts:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [act, at, changed]
            properties:
              act: {type: string, enum: [approved, skipped, done, cancelled]}
              by: {type: string, description: Absent for a signal that named nobody.}
              authenticated: {type: boolean}
              at: {$ref: "#/components/schemas/Time"}
              of: {type: string, description: "The destination that was skipped or marked done, or why the plan needed approval."}
              changed: {type: integer, description: How many records had been deleted or rewritten by then.}
        digests_until: {$ref: "#/components/schemas/Time"}
        bytes_gone:
          type: object
          description: When a purge found each destination's files free of the erased bytes. It comes from the purge's own signed entry.
          additionalProperties: {$ref: "#/components/schemas/Time"}
        follow_ups: {type: integer}
        passed_over: {type: integer}
        destinations: {type: array, items: {$ref: "#/components/schemas/Destination"}}
        decisions:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reviewer, authenticated, decision, items]
            properties:
              reviewer: {type: string}
              authenticated: {type: boolean, description: False for a reviewer who only gave a name in a signal.}
              decision: {$ref: "#/components/schemas/Decision"}
              items: {type: integer}
              accept_risk: {type: boolean}
        exceptions: {type: array, items: {$ref: "#/components/schemas/Exception"}}
        notes: {$ref: "#/components/schemas/Texts"}
    Inventory:
      type: object
      additionalProperties: false
      required: [destinations, retained, notes]
      properties:
        destinations:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, kind, verified, collections]
            properties:
              name: {type: string}
              kind: {type: string}
              verified: {type: boolean, description: False where nothing can confirm the deletion.}
              excluded: {$ref: "#/components/schemas/Texts"}
              collections:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [name, layer, delete]
                  properties:
                    name: {type: string}
                    layer: {type: string}
                    delete: {type: string}
                    limit: {type: string}
        retained:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name]
            properties:
              name: {type: string}
              kind: {type: string}
              why: {type: string}
              days: {type: integer}
              until: {type: string}
        notes: {$ref: "#/components/schemas/Texts"}
