"""Every task that the pipeline can train. Modules are named, and imported only when needed."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ntp_tf.models.recipe import Recipe
    from ntp_tf.training.task import Task

# name: (the module that defines TASK, the module that defines RECIPE)
TASKS = {
    "clauses": ("ntp_tf.training.clause_task", "ntp_tf.models.clause_recipe"),
    "wordnet": ("ntp_tf.training.wordnet_task", "ntp_tf.models.wordnet_recipe"),
    "premises": ("ntp_tf.training.premise_task", "ntp_tf.models.premise_recipe"),
}


def task(name: str) -> Task[Any, Any, Any]:
    found: Task[Any, Any, Any] = importlib.import_module(TASKS[name][0]).TASK
    return found


def recipe(name: str) -> Recipe[Any]:
    found: Recipe[Any] = importlib.import_module(TASKS[name][1]).RECIPE
    return found
