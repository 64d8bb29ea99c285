"""What the mixed model and its study need of a dataset."""

from isoprism.workflow.plans.method import Method, check_design

METHOD = Method(lambda *_: ["mixed_model"], ("isoforms",), ("annotation",), check_design)
STUDY = Method(lambda *_: ["mixed_model_simulation"], ("isoforms",), check_samples=check_design)
