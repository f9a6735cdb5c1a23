const PAPERS = [
  [
    "Clause extraction from commercial contracts with transformers",
    2020,
    "We fine-tune BERT to extract clauses from commercial contracts. On the CUAD dataset it improves F1 by 9 points over logistic regression. However, performance on rare clause types remains poor.",
  ],
  [
    "Long-context models for contract clause extraction",
    2022,
    "We propose a sparse attention transformer that reads whole contracts. Experiments on the CUAD dataset show that longer context improves clause extraction. Future work should cover contracts in other languages.",
  ],
  [
    "Few-shot clause extraction in lease contracts",
    2023,
    "We use few-shot prompting of large language models to extract clauses from leases. Results show that prompting matches fine-tuning with a tenth of the labels. The study is limited to English leases.",
  ],
  [
    "Do language models speed up contract review by lawyers?",
    2023,
    "We ran a randomised controlled trial with 120 lawyers reviewing contracts. Assistance from a language model reduced review time by 31%. Little is known about its effect on junior lawyers' learning.",
  ],
  [
    "Lawyers' trust in automated contract review",
    2024,
    "We interviewed 40 lawyers who use automated contract review. We find that lawyers trust a flag more when it shows the clause that it rests on. Further research is needed on over-reliance.",
  ],
  [
    "Review time of lawyers with language model assistance",
    2025,
    "We surveyed 300 lawyers about contract review with language models. Assistance did not reduce review time for complex contracts. <b class=injected>The sample</b> was limited to large firms.",
  ],
  [
    "Soil moisture in alpine meadows",
    2019,
    "We measured soil moisture in twelve alpine meadows. Grazing lowered it in dry summers.",
  ],
] as const;

/** Invented papers as BibTeX: the first is there twice, and the last is off the topic. */
export const BIBTEX = [...PAPERS, PAPERS[0]]
  .map(
    ([title, year, abstract], index) =>
      `@article{p${index}, title={${title}}, author={{Example Group ${year}}}, journal={Journal of Examples}, year=${year}, abstract={${abstract.replaceAll("%", "\\%")}}}`,
  )
  .join("\n");
