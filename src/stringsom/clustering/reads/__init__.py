"""Group DNA or RNA reads by their unknown originals."""

from stringsom.clustering.reads.rounds import are_reads, cluster_reads

__all__ = ["are_reads", "cluster_reads"]
