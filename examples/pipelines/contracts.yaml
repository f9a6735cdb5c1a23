prompts:
  - name: contract-terms
    type: retrieval_semantic_query
    text: Use the words that a contract would, such as "terminate" for "cancel".

pipelines:
  - name: contracts
    purpose: Finds clauses, and reads the text around them.
    prompts: [contract-terms]
    nodes:
      - {id: rewrite, type: planner.rewrite}
      - {id: identifiers, type: planner.expand_multi_query}
      - id: search
        type: gateway.retrieve
        settings:
          top_k: 4
          join: {fusion: rrf}
          per_document: {most: 3}
      - id: exact_words
        type: gateway.retrieve
        capability: true
        description: Finds names, numbers and defined terms as they are written.
        settings: {mode: sparse}
      - {id: distinct, type: rerank.drop_duplicates}
      - {id: around, type: rerank.neighbours, settings: {hits: 2}}
      - {id: answer, type: answer.compose}
