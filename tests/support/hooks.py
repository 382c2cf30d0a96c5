"""Calling a hook as trainers do."""

import asyncio
import inspect
import pickle


def call(function, *arguments, **keywords):
    """After a trip through pickle, and on a new event loop if the trainer would see it as async."""
    function = pickle.loads(pickle.dumps(function))
    returned = function(*arguments, **keywords)
    return asyncio.run(returned) if inspect.iscoroutinefunction(function) else returned
