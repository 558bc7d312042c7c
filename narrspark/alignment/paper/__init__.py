"""AligNarr (Mirza, Abouhamra and Weikum 2021) and its baseline.

Departures from the paper:

- Truecasing is a unigram model of the film's own text, not one trained on a corpus.
- DBSCAN clusters each name's key word, not the whole name, as surnames would chain a family into
  one entity. An entity must be in both the script and the summary. Actors' names are dropped.
- The coreference model is replaced by rules: `I` is the speaker, and `he` or `she` is the nearest
  mention that agrees. An entity's gender is the pronoun that most often follows it.
- BM25 works on stems, and counts a query's term once. Below five scenes it takes Lucene's IDF, as
  Okapi's is not positive there.
- The encoders are smaller, and run in int8: all-MiniLM-L6-v2 for stsb-roberta-large, and bert-base
  for bert-large. They read names, not entity ids. Sentence similarity is not limited to pairs with
  word overlap.
- `bert` takes a token's best match in the whole scene, not in each of its sentences. That fits the
  size of the published scores.
- Word vectors come from the sentence encoder unless `paper.word_vectors` names a file.
- Order holds between all sentences, not only neighbours, and the band is applied before the other
  two pruning rules. The published optima need both.
- The best-match baseline is a fixed rule, not Gorinski and Lapata's classifier: each sentence takes
  its two best scenes by lemma overlap and TF-IDF cosine on stems.
- The paper has no confidence. A link's `score` is its similarity, and its confidence is the `fast`
  preset's chance for that pair, recalibrated on the links of `bm25*sts` or of best match.
"""
