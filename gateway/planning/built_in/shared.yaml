tools:
  - name: search
    description: The global search settings. A new pipeline starts with a copy of them.
    type: gateway.retrieve
    settings:
      top_k: 5
      join:
        weights: {dense: 1, sparse: 1}
      rerank:
        margin: 0.5

modes:
  - name: answer
    description: One pass, and an answer.
    policy: answer
  - name: retrieve
    description: One pass, and the evidence with no answer.
    policy: retrieve
  - name: deep
    description: Several steps of searching and reading, and then an answer.
    policy: deep
    tools: [read_section, read_page, list_documents, list_flags]
    budget: {steps: 6, llm_calls: 12, evidence_tokens: 6000, seconds: 180}
