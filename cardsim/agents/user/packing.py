"""Sending an agent to another process as it is now, and not as its module would import it."""

import contextlib
import sys

import cloudpickle

from cardsim.agents.interface import Agent


def pack_agent(agent: Agent) -> bytes:
    """A function from the user's own module goes with the globals that it uses, such as a model."""
    homes = {getattr(hook, "__module__", None) for hook in agent._hooks.values()}
    by_value = cloudpickle.list_registry_pickle_by_value()
    with contextlib.suppress(Exception), contextlib.ExitStack() as stack:
        for module in (sys.modules.get(str(home)) for home in homes - by_value):
            if module and not agent._origin and "-packages" not in getattr(module, "__file__", ""):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(agent))
    return bytes(cloudpickle.dumps(agent))  # A global such as an open file: the worker imports it.
