"""LayoutGAN's generator (Li et al., 2019) on the paper's object codes, with a mask head added."""

from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.model.blocks.layers import mlp, zeroed
from viewshift.model.config import ModelConfig
from viewshift.model.paper.context import ObjectEncoder
from viewshift.model.paper.model import PaperModel

RELATION_MODULES = 4


class Relation(nn.Module):
    """LayoutGAN's self-attention: one head, no softmax, averaged over the other objects."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.ask, self.offer, self.tell, self.output = (nn.Linear(width, width) for _ in range(4))
        zeroed(self.output)

    def forward(self, codes: Tensor, valid: Tensor) -> Tensor:
        normed = self.norm(codes)
        # With no softmax, unscaled products grow until they drown the codes, and nothing is learnt.
        relations = F.normalize(self.ask(normed), dim=2) @ F.normalize(self.offer(normed), dim=2).mT
        others = valid[:, None] / valid.sum(dim=1).clamp(min=1)[:, None, None]
        relations = relations * others
        relations = relations - relations.diagonal(dim1=1, dim2=2).diag_embed()
        return codes + self.output(relations @ self.tell(normed))


class RelationContext(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = ObjectEncoder(width)
        self.relations = nn.ModuleList(Relation(width) for _ in range(RELATION_MODULES))
        self.decoder = nn.Sequential(
            nn.LayerNorm(width), mlp(width, 2 * width, width), nn.LayerNorm(width)
        )

    def forward(
        self, classes: Tensor, boxes: Tensor, crops: Tensor, camera: Tensor, valid: Tensor
    ) -> Tensor:
        codes, _ = self.encoder(classes, boxes, crops, camera)
        for relation in self.relations:
            codes = relation(codes, valid)
        return self.decoder(codes)


class LayoutGanWithComposition(PaperModel):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.context = RelationContext(config.width)


class LayoutGan(LayoutGanWithComposition):
    """Objects are pasted plainly: each pixel goes to the strongest mask."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config.model_copy(update={"order_net": False, "refine": False}))
