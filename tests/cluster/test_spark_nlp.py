"""A whole Spark NLP pipeline, where its jar can be had. It trains its encoder, to download none."""

import os
import subprocess

import pytest

from tests.conftest import ROOT, SAMPLE

PACKAGE = os.environ.get("NARRSPARK_TEST_SPARK_NLP")
PROGRAM = """
import sys
from pyspark.ml import Pipeline
from pyspark.sql import SparkSession
from sparknlp.annotator import Doc2VecApproach, Tokenizer
from sparknlp.base import DocumentAssembler
import narrspark
from narrspark import spark as stages

spark, settings = SparkSession.builder.getOrCreate(), narrspark.align_settings("fast")
parsed = stages.parse_films(stages.list_films(spark, sys.argv[1]), settings).persist()
texts = stages.texts_to_annotate(parsed)
pipeline = Pipeline(stages=[
    DocumentAssembler().setInputCol("text").setOutputCol("document"),
    Tokenizer().setInputCols("document").setOutputCol("token"),
    Doc2VecApproach().setInputCols("token").setOutputCol("sentence_embeddings").setMinCount(1),
])
embedded = stages.with_annotations(parsed, pipeline.fit(texts).transform(texts))
links = stages.film_tables(stages.align_films(embedded, settings))["alignments"]
print("films with links:", links.select("movie_id").distinct().count())
"""


@pytest.mark.skipif(
    not PACKAGE, reason="set NARRSPARK_TEST_SPARK_NLP=com.johnsnowlabs.nlp:spark-nlp_2.13:7.0.0"
)
def test_films_are_aligned_by_a_pipelines_vectors(environment, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = ["spark-submit", "--properties-file", ROOT / "conf/local.conf", "--packages", PACKAGE]
    command += [tmp_path / "program.py", SAMPLE / "films"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "films with links: 3" in run.stdout, run.stdout + run.stderr
