# What names suggest. `init` goes by structure and values first, and reads this table where they leave a choice.
#
# A rule matches a name that has one of its `words`, or a word with one of its `parts` inside it. A plural
# counts as its singular. `is` and `not` are names that it must and must not match, and a test tries them all.

# Who is in a field.

author:
  says: the person in this field wrote the record
  words: author sender from creator created poster posted sent speaker writer written authored commenter uploader uploaded submitter submitted
  is: [author_id, senderId, created_by]
  not: [user_id, authority]
holder:
  says: the record belongs to the person in this field
  words: user owner customer member client person uid userid username participant requester requestor reporter purchaser holder voter payer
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
creator:
  says: the person in this field made the record, perhaps for someone else
  words: creator actor causer initiator whodunnit created added made started performed
  is: [created_by, actor_id]
  not: [author_id]
initiated:
  says: whoever did this to a record is its author
  words: requested reported owned placed opened asked booked
  is: [placed_by]
  not: [closed_by]
passing:
  says: the person in this field has only a passing part in the record
  words: last previous editor updater modifier supervisor resolver closer watcher mention assigner responsible
  is: [last_editor_id, watchers]
  not: [owner_id]
staff_role:
  says: the person in this field is of the staff, if the app has a table of those
  words: assignee assigned approver approved resolver resolved handled moderated
  is: [assignee_id]
  not: [author_id]
vague:
  says: the word says that a field points somewhere, and not that it is to a person
  words: parent target to from last previous updated modified edited deleted closed sent made written
  is: [parent_id, from_id]
  not: [sender_id]
filler:
  says: the word adds nothing to a role
  words: end app auth email address mail login name external
  is: [end_user_id]
  not: [host_id]
id_prefix:
  says: an id that starts with this word is a person's
  words: u usr uid cus cust
  is: [u_1001, cus_42]
  not: [doc_17]
machine:
  says: a turn with this role is no person's
  words: assistant bot ai model system tool function
  is: [assistant]
  not: [admin]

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

# Who the people are.

end_user:
  says: these are the people whom an app serves
  words: >
    customer client patient student learner pupil guest shopper buyer subscriber visitor contact lead candidate applicant donor passenger
    rider player attendee consumer requester reader borrower resident
  is: [patients, shop_customers]
  not: [users]
any_user:
  says: these are people, who may be customers or staff
  words: user person member profile
  is: [auth_user, members]
  not: [sessions]
staff:
  says: these are the people who run an app
  words: >
    staff agent admin administrator employee operator moderator teacher instructor tutor doctor clinician practitioner technician
    recruiter driver courier coach worker rep
  is: [agents, admin_users]
  not: [patients]
tenant:
  says: these are groups of people, and never one
  words: >
    tenant organization organisation org team company workspace business firm department group guild household family school clinic
    practice shop store site agency institution enterprise community club branch office
  is: [teams, companies]
  not: [members]
business:
  says: these may be people, or the companies that the users work for
  words: customer client account
  is: [accounts]
  not: [patients]
event:
  says: these may have a person's address, and are not the person
  words: >
    invitation invite token reset verification session order invoice payment ticket message comment log event attempt request email
    address subscription booking submission notification mailbox inbox audit history review
  is: [password_resets, orders]
  not: [subscribers]
of_person:
  says: only a person's own row has this field
  words: firstname lastname fullname givenname familyname surname dob
  parts: password birth
  is: [firstname, encrypted_password, birthday]
  not: [name, title]
identifying:
  says: the field is a name or a number that someone goes by
  words: name username login handle nickname phone mobile
  is: [display_name, login]
  not: [title]
login:
  says: the field is the name that someone signs in with
  words: username login handle nickname nick
  is: [username]
  not: [name]
gone:
  says: a person's row with this name stands for those who have left
  words: ghost deleted removed erased anonymous anonymized anonymised former unknown nobody
  is: [Deleted user, ghost]
  not: [Ilsa Varnhagen]

# How records hang together.

own_work:
  says: these are their maker's own, and no part of what a team shares
  words: >
    message comment reply post note memory chat conversation thread review feedback rating reaction vote like upload attachment draft
    session token bookmark favorite preference prompt
  is: [chat_messages, drafts]
  not: [projects]
team_space:
  says: a team shares these, whoever set them up
  words: channel room project board calendar folder collection knowledge base wiki dashboard
  is: [boards]
  not: [drafts]
recollection:
  says: these are about someone, even where nothing says whom
  words: message memory chat conversation transcript history summary fact trace
  is: [chat_history, memories]
  not: [articles]
held:
  says: these exist only for the records that point to them
  words: address blob attachment upload avatar profile block memory
  is: [addresses]
  not: [tags]
shelf:
  says: people put what others made in these
  words: collection folder list playlist wishlist album board library shelf
  is: [folders]
  not: [posts]
private_talk:
  says: this conversation belongs to those in it
  words: conversation thread chat session dialog dialogue
  is: [thread_id]
  not: [channel_id]
open_talk:
  says: this conversation is there whether or not anyone writes in it
  words: channel room ticket topic discussion post issue
  is: [rooms]
  not: [chats]
utterance:
  says: these are the turns of a conversation
  words: message msg utterance comment reply post step turn event summary answer response
  is: [replies]
  not: [members]
bill:
  says: these are kept for the books
  words: invoice bill receipt payment charge refund payout order purchase transaction ledger donation
  is: [shop_orders]
  not: [borders]
cache:
  says: these are answers that an app keeps so as not to ask again
  parts: cache recall answer llm
  is: [llm_cache, recall]
  not: [sessions]
migrations:
  says: a tool keeps the schema's own history here
  words: migration alembic flyway goose
  parts: databasechangelog
  is: [schema_migrations, alembic_version]
  not: [versions]
of_vectors:
  says: a table of vectors has this word beside the name of the table that it embeds
  words: vec vector vss embedding embed emb index idx ann knn
  is: [vec_notes]
  not: [notes]
id:
  says: the field is a key
  words: id uuid guid pk fk key ref
  is: [user_id, threadKey]
  not: [idea]
other_id:
  says: the field is a second key of its own record
  words: public external unique storage slug uid token
  is: [public_id]
  not: [parent_id]
pointer:
  says: the field points to a record that its own is no part of
  words: last latest first current previous next default pinned featured related duplicate merged cover best accepted copied forked
  is: [last_message_id]
  not: [message_id]
type:
  says: the field says which table an id beside it is of
  words: type kind class model table
  is: [owner_type]
  not: [owner_id]
any_record:
  says: the id in this field may be of any table
  words: record row object entity item model resource target subject content
  is: [object_id]
  not: [user_id]

# Fields by their whole names, the likeliest first.

owner_field:
  says: a framework's metadata has the owner here
  words: customerid userid ownerid accountid clientid customer owner
  is: [userid]
  not: [agentid]
text_field:
  says: a vector embeds this field
  words: content text document body memory data fact chunk message summary name
  is: [content]
  not: [hash]
order_field:
  says: a conversation's records follow one another by this field
  words: createdat insertedat sentat createdon created timestamp createtime ts position sequence seq
  is: [createdat]
  not: [updatedat]

# What a field holds.

money:
  says: the field holds money or the like
  words: cents amount balance credit price points remaining principal deposit rent subtotal funds fee fare total cost tax vat gross net discount
  is: [amount_cents, grand_total]
  not: [title, count]
measure:
  says: a total or a cost of this is no money
  words: token count views likes votes messages items rows pages words chars bytes size time duration ms seconds minutes
  is: [total_tokens]
  not: [total_due]
quantity:
  says: a number in this field is neither money nor a key
  words: >
    quantity qty stock score rating stars rank position index order level priority version weight width height length age year attempts
    retries status port importance confidence temperature latency progress limit max min expires
  is: [stock, max_seats]
  not: [amount, cliente]
figure:
  says: a bill must show this, and it does not say who paid
  words: number no num currency status state quantity qty rate sku issued paid due created updated inserted placed refunded date period
  is: [invoice_number, paid_at]
  not: [description]
particular:
  says: on a bill, this field tells of who paid, besides the details
  words: house tracking by holder recipient message body billing customer payload raw
  is: [tracking_number, gift_message]
  not: [invoice_number]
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
