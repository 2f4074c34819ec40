"""Group DNA or RNA reads by their unknown originals."""

from stringsom.clustering.reads.rounds import cluster_reads

__all__ = ["cluster_reads"]
