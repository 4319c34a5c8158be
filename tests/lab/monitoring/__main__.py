"""The stand-in process."""

import threading

from tests.lab.cluster.api import Api
from tests.lab.core import Lab
from tests.lab.monitoring import controllers, prometheus_operator


def main():
    lab = Lab.current()
    api = Api(lab)
    operator = prometheus_operator.Operator(lab, Api(lab))
    arguments = (prometheus_operator.WATCHED, operator.reconcile)
    threading.Thread(target=operator.api.on_change, args=arguments, daemon=True).start()
    api.on_change(controllers.WATCHED, lambda: controllers.reconcile(api))


if __name__ == "__main__":
    main()
