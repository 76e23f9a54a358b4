"""The network for a recipe's `network.kind`."""

from torch import nn

from pigpen.envs.config import Config
from pigpen.train.networks.by_label import ByLabelGru, ByLabelNetwork
from pigpen.train.networks.mlp import Mlp
from pigpen.train.networks.own import own_network
from pigpen.train.networks.recurrent import Gru
from pigpen.train.networks.settings import NetworkSettings
from pigpen.train.networks.shared import SharedNetwork


def build_network(config: Config, settings: NetworkSettings) -> nn.Module:
    """A policy network with fresh weights. Its method `heads` lists its output layers."""
    encoding = config.encoder
    has_labels = encoding.columns_by_label is not None
    match settings.kind:
        case "mlp":
            return Mlp(encoding, settings)
        case "gru" if has_labels:
            return ByLabelGru(encoding, settings)
        case "gru":
            return Gru(encoding, settings)
        case "shared" if has_labels:
            return ByLabelNetwork(encoding, settings)
        case "shared":
            return SharedNetwork(config.game, config.memory, settings)
    return own_network(encoding, settings)
