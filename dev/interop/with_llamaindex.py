"""LlamaIndex with its chat store, document store, index store and vectors on Postgres."""

from contextlib import ExitStack
from urllib.parse import urlsplit

from llama_index.core import Document as LlamaDocument
from llama_index.core import Settings, StorageContext, SummaryIndex, VectorStoreIndex, load_index_from_storage
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import ChatMessage, MockLLM
from llama_index.core.node_parser import TextSplitter
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.storage.chat_store.postgres import PostgresChatStore
from llama_index.storage.docstore.postgres import PostgresDocumentStore
from llama_index.storage.index_store.postgres import PostgresIndexStore
from llama_index.storage.kvstore.postgres import PostgresKVStore
from llama_index.vector_stores.postgres import PGVectorStore

from documents import Document, Embedder, Library, Question, User


class Embedding(BaseEmbedding):
    server: Embedder

    def _get_text_embedding(self, text: str) -> list[float]:
        return self.server.embed([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


class Paragraphs(TextSplitter):
    def split_text(self, text: str) -> list[str]:
        return text.split("\n\n")


class OnPostgres(Library):
    title = "LlamaIndex on Postgres and pgvector"
    own_calls = "`delete_ref_doc` and `delete_messages`"

    def __init__(self, stack: ExitStack, embedder: Embedder) -> None:
        super().__init__(stack, embedder)
        Settings.llm, Settings.embed_model = MockLLM(), Embedding(server=embedder)
        self.ids: dict[Document, str] = {}

    async def open(self) -> None:
        url = urlsplit(self.database.url)
        place = {"host": url.hostname, "port": url.port, "database": url.path[1:]}
        place |= {"user": url.username, "password": url.password}
        self.chats = PostgresChatStore.from_params(**place)
        self.storage = StorageContext.from_defaults(
            docstore=PostgresDocumentStore(PostgresKVStore.from_params(**place, table_name="docstore")),
            index_store=PostgresIndexStore(PostgresKVStore.from_params(**place, table_name="indexstore")),
            vector_store=PGVectorStore.from_params(**place, embed_dim=Embedder.dimensions),
        )
        if not self.storage.index_store.index_structs():
            # With the override, each node is in the document store and the index store too.
            VectorStoreIndex([], storage_context=self.storage, store_nodes_override=True).set_index_id("vectors")
            SummaryIndex([], storage_context=self.storage).set_index_id("summary")
        self.vectors = load_index_from_storage(self.storage, "vectors", store_nodes_override=True)
        self.summary = load_index_from_storage(self.storage, "summary")

    async def close(self) -> None:
        await self.storage.vector_store.close()

    async def add(self, document: Document) -> None:
        whole = LlamaDocument(text=document.text, metadata={"user_id": document.user.id, "file_name": document.file})
        self.ids[document] = whole.doc_id
        nodes = Paragraphs().get_nodes_from_documents([whole])
        self.vectors.insert_nodes(nodes)
        self.summary.insert_nodes(nodes)
        self.storage.docstore.set_document_hash(whole.doc_id, whole.hash)

    async def ask(self, question: Question) -> None:
        for role, text in ("user", question.text), ("assistant", question.answer):
            self.chats.add_message(f"{question.user.id}_chat1", ChatMessage(role=role, content=text))

    async def retrieve(self, user: User, query: str) -> list[str]:
        theirs = MetadataFilters(filters=[MetadataFilter(key="user_id", value=user.id)])
        found = self.vectors.as_retriever(filters=theirs, similarity_top_k=20).retrieve(query)
        history = self.chats.get_messages(f"{user.id}_chat1")
        return [hit.node.get_content() for hit in found] + [message.content or "" for message in history]

    async def problems(self) -> list[str]:
        stored = self.storage.docstore.docs
        embedded = {node.node_id: node for node in self.storage.vector_store.get_nodes(node_ids=list(stored))}
        places = {
            "the vector store": set(embedded),
            "the vector index": set(self.vectors.index_struct.nodes_dict),
            "the summary index": {hit.node.node_id for hit in self.summary.as_retriever().retrieve("anything")},
            "the documents": {node for info in self.vectors.ref_doc_info.values() for node in info.node_ids},
        }
        problems = [f"{place} and the document store have other nodes" for place in places if places[place] != set(stored)]
        for key, node in embedded.items():
            if node.get_content() != stored[key].get_content():
                problems.append(f"the vector store and the document store have other texts for {key}")
            expected = Settings.embed_model.get_text_embedding(stored[key].get_content("embed"))
            if sum(a * b for a, b in zip(node.embedding, expected, strict=True)) < 0.9999:
                problems.append(f"the vector of {key} is not what LlamaIndex would make")
        return problems

    async def remove(self, document: Document) -> None:
        self.summary.delete_ref_doc(self.ids[document])
        self.storage.index_store.add_index_struct(self.summary.index_struct)
        self.vectors.delete_ref_doc(self.ids[document], delete_from_docstore=True)

    async def delete(self, user: User) -> None:
        await super().delete(user)
        self.chats.delete_messages(f"{user.id}_chat1")
