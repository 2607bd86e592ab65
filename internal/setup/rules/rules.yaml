# What names suggest. `init` goes by structure and values first, and reads this table where they leave a choice.
#
# A rule matches a name that has one of its `words`, or a word with one of its `parts` inside it. A plural
# counts as its singular. `is` and `not` are names that it must and must not match, and a test tries them all.

# Who is in a field.

author:
  says: the person in this field wrote the record
  words: author sender from creator created poster posted sent speaker
  is: [author_id, senderId, created_by]
  not: [user_id, authority]
holder:
  says: the record belongs to the person in this field
  words: user owner customer member client person uid userid username
  is: [user_id, ownerId, customer]
  not: [useragent, assignee_id]
referred:
  says: the record only points to the person in this field
  words: >
    assignee assigned recipient receiver to cc bcc manager reviewer reviewed approver approved invited inviter referrer referred
    updated modified edited deleted closed target mentioned parent
  is: [assignee_id, to_user_id, updated_by]
  not: [user_id, total]
own_field:
  says: the field is the id, name or address of whoever the record describes
  words: >
    id uuid identifier key value login handle name full first last given family display email e mail address addr phone mobile cell tel
    telephone msisdn number num primary secondary main work home personal normalized canonical lower verified account by
    profile data meta metadata raw info attributes properties payload old new row
  is: [full_name, profile.email, mobileNumber]
  not: [colour, manager]
uses:
  says: the person in this field has the use of the record
  words: >
    redeemed redeemer beneficiary gifted giftee grantee licensee payee borrower lent loaned insured guest attendee passenger winner
    cardholder lender creditor landlord guarantor co joint cotenant coowner cosigner coauthor roommate spouse partner claimed claimant
    secondary shared collaborator
  is: [redeemed_by, co_tenant_id, shared_with]
  not: [assignee_id, colour_id]
handles:
  says: the person in this field only worked on the record, or brought its owner in
  words: >
    assignee assigned manager reviewer reviewed approver approved updated modified edited editor deleted closed cancelled canceled
    created creator author actor acting agent admin staff handler handled processed issued refunded cashier rep invited inviter
    resolver moderator responder
  is: [approved_by, cashier_id, moderator_id]
  not: [payee_id, host_id]
counterpart:
  says: the field holds a customer at one end of a dealing
  words: payee payer buyer seller recipient receiver beneficiary requester referrer inviter invitee follower followee borrower lender assignee
  is: [payeeId, buyers, recipient]
  not: [order_id, team]
writer:
  says: a member of JSON with this name holds whoever wrote the object
  words: author sender
  is: [authorId, sender]
  not: [poster_id]
any_end:
  says: by itself, this name points to a thing as often as to a person
  words: to from target parent subject source object
  is: [target_id]
  not: [payee_id]
quoted:
  says: the person in this field wrote another record than this one
  words: quoted original forwarded reply replied last
  is: [quoted_author_id, last_sender_id]
  not: [author_id]
topic:
  says: the record tells of the person in this field
  words: about regarding concerning subject reported flagged accused against blocked muted banned reviewee rated caller notable noteable
  is: [about_user_id, reported_user_id]
  not: [user_id, reporter_id]
described:
  says: a write-up tells of the person in this field
  words: user customer client member patient student candidate applicant employee guest contact lead target
  is: [customer_id, patientId]
  not: [author_id]
seller:
  says: a review is of what the person in this field sold, and not of them
  words: seller vendor merchant
  is: [seller_id]
  not: [host_id]
addressee:
  says: something is sent to the person in this field
  words: recipient receiver giftee addressee consignee to
  is: [recipient_id, to_user]
  not: [sender_id]
coholder:
  says: the person in this field holds an account together with its owner
  words: co joint secondary coowner
  is: [joint_holder_id]
  not: [holder_id]

# What a table is.

write_up:
  says: one person writes these about another
  words: note memo remark summary assessment evaluation appraisal report warning incident ban sanction
  is: [user_notes, call_summaries]
  not: [messages, notebooks]
verdict:
  says: these judge whoever did not write or handle them
  words: feedback complaint grievance review rating testimonial evaluation appraisal assessment warning sanction
  is: [complaints, seller_reviews]
  not: [previews]
review:
  says: these may judge a thing, and not a person
  words: review rating feedback testimonial
  is: [reviews]
  not: [complaints]
notice:
  says: these tell one person what another did
  words: notification activity alert
  is: [notifications, activities]
  not: [messages]
note:
  says: these are written about a record, and not to whoever wrote it
  words: note annotation memo remark whisper internalnote staffnote adminnote internalcomment
  is: [ticket_notes, annotations]
  not: [replies, notebooks]
document_note:
  says: a note of this kind is a business document
  words: credit delivery
  is: [credit_notes]
  not: [ticket_notes]
internal:
  says: the name or the value marks a remark as being for the staff
  words: internal whisper internalnote staffnote adminnote internalcomment privatenote staffonly isnote
  is: [is_internal, internal_note, whispers]
  not: [international, private]
kind:
  says: the field says what kind of record this is
  words: type kind visibility
  is: [message_type]
  not: [body]
dealing:
  says: a customer hands these to the staff, so a note on one is about that customer
  words: >
    ticket complaint inquiry enquiry support helpdesk refund dispute order case application claim booking appointment account request
  is: [tickets, support_cases, orders]
  not: [notebooks, articles]
turn:
  says: these are the exchanges within a dealing
  words: issue thread conversation chat call message comment reply
  is: [support_threads]
  not: [support_articles]
entry:
  says: each record lists one person for its owner, as an address book does
  words: contact friend payee beneficiary recipient guest dependent dependant invitee invitation invite attendee passenger referee lead
  is: [contacts, beneficiaries]
  not: [messages]
stock:
  says: an app offers these to all its customers, though only one may have taken one up
  words: >
    role permission group plan product variant sku feature flag badge achievement category country language locale currency model tool
    setting coupon course lesson tag label topic skill interest genre team organization organisation org company department channel room
    forum newsletter
  is: [products, categories]
  not: [documents, photos]
reaction:
  says: by one of these a customer only marks something that was there anyway
  words: like vote favorite favourite bookmark follow view read visit rating reaction wishlist subscription dismissal
  is: [likes, bookmarks]
  not: [uploads]
basket:
  says: a customer fills these from the app's catalogue
  words: cart basket wishlist watchlist playlist
  is: [cart_items]
  not: [chat_documents]
belonging:
  says: these are a customer's own, even in a basket
  words: address card photo image picture upload file attachment document design recording customization
  is: [photos, files]
  not: [books]
link_field:
  says: a row that has this field besides its links still only joins
  words: id uuid at on time created updated inserted added attached position order sort rank index seq type kind role
  is: [created_at, position]
  not: [quantity]
paid:
  says: the people who are listed here get paid
  words: payee beneficiary recipient
  is: [payees]
  not: [contacts]

# What a field holds.

money:
  says: the field holds money or the like
  words: cents amount balance credit price points remaining principal deposit rent subtotal funds fee fare total cost
  is: [amount_cents, grand_total]
  not: [title, count]
measure:
  says: a total or a cost of this is no money
  words: token count views likes votes messages items rows pages words chars bytes size time duration ms seconds minutes
  is: [total_tokens]
  not: [total_due]
detail:
  says: the field describes a person
  words: >
    mobile street city postal country iban bic bank account card last4 tax vat ssn passport born dob age gender ip
    lat lng lon latitude longitude photo avatar signature plate license licence income salary employer occupation nationality
  parts: name mail phone addr zip postc birth
  is: [payee_iban, telephone, address1]
  not: [status, cents]
qualifier:
  says: the word can stand beside a detail, and leaves it that person's
  words: first last middle full given family display nick home work personal number no code line line1 line2 date of e url
  is: [first, line2]
  not: [list, sender]
all_details:
  says: the field holds all of a person's details
  words: details info information profile snapshot data
  is: [payee_details]
  not: [payee_status]
aspect:
  says: the word can stand beside those, and leaves them that person's
  words: contact personal payment payout billing shipping identity user public private raw json blob url
  is: [contact, payout]
  not: [order]
remark:
  says: the field is free text on a person
  words: bio comment note remark company job title instructions
  is: [payee_notes, job_title]
  not: [payee_status]
delivery:
  says: the field says where something is sent
  words: shipping ship delivery deliver to
  is: [ship_to_city]
  not: [billing_address]
device:
  says: the field describes whoever made the record, and nobody whom it lists
  words: ip card last4
  is: [card_last4]
  not: [phone]
banking:
  says: the field is a number of a bank account
  words: iban bic swift bank account sort routing
  is: [iban, account_number]
  not: [phone]
excerpt:
  says: the field repeats the start of another text
  words: preview excerpt snippet quote
  is: [data.preview]
  not: [data.text]
phone:
  says: the field is a phone number
  words: phone mobile cell tel telephone msisdn
  is: [mobile_number]
  not: [hotel]
given_name:
  says: the field is the first part of a name
  words: first given firstname givenname
  is: [first_name]
  not: [full_name]
family_name:
  says: the field is the last part of a name
  words: last family surname lastname familyname
  is: [last_name]
  not: [name]
