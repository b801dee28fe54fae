from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist, pdist
from torch import nn

from vi_lib.experiments.move.conditions import FULL_MODEL
from vi_lib.versions import layers, mining, pooling, prelu
from vi_lib.versions.anatomy import attention_over_time, key_scores, paper_input, plain_stages
from vi_lib.versions.embedding import distance_rows, embed, fold
from vi_lib.versions.kernels import wide_products
from vi_lib.versions.layers import best_key_response, stack_octave
from vi_lib.versions.mining import triplet_loss
from vi_lib.versions.move import Move, MoveConfig
from vi_lib.versions.prelu import OneSlopePReLU
from vi_lib.versions.winograd import time_convolution

NARROW = MoveConfig(embedding_size=600, channels=8)


def tracks(*lengths):
    rng = np.random.default_rng(0)
    return [rng.random((12, length), dtype=np.float32) ** 4 for length in lengths]


def used_model(config=NARROW):
    """A network whose alpha and running statistics are no longer the initial ones."""
    torch.manual_seed(0)
    model = Move(config)
    model.autopool_p.data.fill_(2.0)
    model.lin_bn.momentum = 1.0
    model(torch.tensor(np.stack(tracks(*[400] * 8))))
    return model.eval()


def test_the_published_network_has_the_published_shape():
    model = Move()
    assert sum(p.numel() for p in model.parameters()) == 6_288_902
    assert model.config.receptive_field == 320
    assert model.context(model.patterns(torch.zeros(1, 12, 321))).shape == (1, 512, 2)
    assert (model.conv3.dilation, model.conv5.dilation) == ((1, 20), (1, 13))
    assert model.conv1.weight.std().item() == pytest.approx((2 / (12 * 180)) ** 0.5, rel=0.01)


@pytest.mark.parametrize("slope", [0.01, -0.7])
@pytest.mark.parametrize(("kernel", "frames"), [(180, 180), (180, 321), (180, 1801), (10, 100), (7, 1234)])
@pytest.mark.parametrize("of_input", [True, False])  # without that gradient, short filters skip the FFT
def test_the_first_layer_equals_direct_convolution_in_value_and_gradient(kernel, frames, slope, of_input):
    torch.manual_seed(frames)
    conv, prelu = (
        nn.Conv2d(1, 67 if frames == 321 else 3, (12, kernel)).double(),
        nn.PReLU(init=slope).double(),
    )
    pcp = torch.rand(2, 12, frames, dtype=torch.float64, requires_grad=of_input)
    direct = nn.MaxPool2d((12, 1))(prelu(conv(stack_octave(pcp)[:, None])))
    fast = best_key_response(pcp, conv, prelu)
    torch.testing.assert_close(fast, direct)
    inputs, upstream = [pcp] * of_input + [*conv.parameters(), prelu.weight], torch.randn_like(direct)
    torch.testing.assert_close(*(torch.autograd.grad(y, inputs, upstream) for y in (fast, direct)))


@pytest.mark.parametrize("slope", [0.01, 0.0, -0.7])
@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1)])
def test_the_fast_prelu_equals_torchs(slope, axes):
    torch.manual_seed(0)
    x = torch.randn(4, 5, 6).permute(axes).requires_grad_()
    upstream = torch.randn(x.shape)
    results = []
    for layer in (OneSlopePReLU(init=slope), nn.PReLU(init=slope)):
        results.append((y := layer(x), *torch.autograd.grad(y, [x, layer.weight], upstream)))
    torch.testing.assert_close(*results)


@pytest.mark.parametrize(
    ("dilation", "frames"), [(1, 5), (1, 34), (1, 1100), (1, 400), (13, 53), (13, 157), (20, 160), (20, 333)]
)
def test_winograds_convolution_equals_torchs_in_value_and_gradient(dilation, frames):
    torch.manual_seed(frames)
    conv = nn.Conv2d(128, 131, (1, 5), dilation=(1, dilation)).double()
    x = torch.randn(3, 128, 1, frames, dtype=torch.float64, requires_grad=True)
    fast, direct = time_convolution(x, conv), conv(x)
    assert fast.grad_fn.name() != direct.grad_fn.name()
    torch.testing.assert_close(fast, direct)
    inputs, upstream = [x, *conv.parameters()], torch.randn_like(direct)
    torch.testing.assert_close(*(torch.autograd.grad(y, inputs, upstream) for y in (fast, direct)))


@pytest.mark.parametrize("channels", [8, 128])
def test_the_whole_network_equals_its_plain_form(channels):
    model, (pcp,) = used_model(replace(NARROW, channels=channels)), tracks(900)
    plain = plain_stages(model, paper_input(model, pcp))["embedding"]
    np.testing.assert_allclose(embed(model, [pcp]), plain, atol=2e-3)


@pytest.mark.parametrize("invariant", [True, False])
def test_transposition_changes_the_embedding_only_in_the_ablation(invariant):
    model, (pcp,) = used_model(replace(NARROW, transposition_invariant=invariant)), tracks(500)
    embeddings = embed(model, [np.roll(pcp, semitones, axis=0) for semitones in range(12)])
    assert (np.abs(embeddings - embeddings[0]).max() < 2e-3) == invariant


def test_the_winning_transposition_follows_the_key():
    model, (pcp,) = used_model(), tracks(400)
    np.testing.assert_allclose(
        key_scores(model, np.roll(pcp, 3, 0)), np.roll(key_scores(model, pcp), 3, 1), atol=1e-5
    )
    np.testing.assert_allclose(attention_over_time(model, pcp).sum(axis=1), 1, atol=1e-5)


def test_a_short_track_is_embedded_as_if_silence_followed():
    model = used_model()
    for pcp in tracks(1, 50, 319):
        short, padded = embed(model, [pcp, np.pad(pcp, ((0, 0), (0, 320 - pcp.shape[1])))])
        assert np.isfinite(short).all()
        np.testing.assert_array_equal(short, padded)


def test_an_embedding_does_not_depend_on_its_batch():
    model, features = used_model().train(), tracks(400, 400, 2000, 30)
    together = embed(model, features)
    assert model.training
    np.testing.assert_array_equal(together, np.concatenate([embed(model, [pcp]) for pcp in features]))
    np.testing.assert_allclose(
        model.eval()(torch.tensor(np.stack(features[:2]))).detach(), together[:2], atol=2e-3
    )


def test_cremas_own_arrays_are_accepted():
    model, (pcp,) = used_model(), tracks(400)
    np.testing.assert_array_equal(embed(model, [pcp.T, {"chord_pitch": pcp.T}]), embed(model, [pcp, pcp]))


@pytest.mark.parametrize("size", [16, 256, 4000])
def test_folding_keeps_every_distance(size):
    model, features = used_model(replace(NARROW, embedding_size=size)), tracks(*range(380, 420, 5))
    whole, folded = embed(model, features), embed(fold(model), features)
    assert whole.shape[1] == size and folded.shape[1] == min(size, 256)
    np.testing.assert_allclose(
        pdist(folded, "sqeuclidean") / folded.shape[1], pdist(whole, "sqeuclidean") / size, rtol=1e-3
    )


def test_distance_rows_match_scipy():
    queries, references = np.random.default_rng(0).normal(size=(2, 300, 7)).astype(np.float32)
    np.testing.assert_allclose(
        list(distance_rows(queries, references)), cdist(queries, references, "sqeuclidean") / 7, atol=1e-5
    )


def test_poolings_meet_at_their_limits():
    h = torch.randn(2, 6, 9, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    zero, one, huge = torch.tensor([0, 1, 1e6], dtype=torch.float64)
    torch.testing.assert_close(pooling.auto_pool(h, zero), pooling.mean_pool(h, zero))
    torch.testing.assert_close(pooling.auto_pool(h, huge), pooling.max_pool(h, zero))
    torch.testing.assert_close(pooling.adaptive_attention(h, zero), h[:, 3:].mean(dim=-1))
    by_hand = (h[:, :3].exp() * h[:, 3:]).sum(-1) / h[:, :3].exp().sum(-1)
    torch.testing.assert_close(pooling.adaptive_attention(h, one), by_hand)
    torch.testing.assert_close(pooling.plain_attention(h, zero), by_hand)


@pytest.mark.parametrize("alpha", [0.0, 1.5, -200.0])
@pytest.mark.parametrize(("pool", "size"), [(pooling.adaptive_attention, 10), (pooling.auto_pool, 20)])
def test_softmax_poolings_equal_their_formula_in_value_and_gradient(pool, size, alpha):
    torch.manual_seed(0)
    h = torch.randn(3, 20, 9, dtype=torch.float64, requires_grad=True)
    alpha = torch.tensor(alpha, dtype=torch.float64, requires_grad=True)
    fast, plain = pool(h, alpha), ((alpha * h[:, :size]).softmax(-1) * h[:, -size:]).sum(-1)
    torch.testing.assert_close(fast, plain)
    upstream = torch.randn_like(plain)
    torch.testing.assert_close(*(torch.autograd.grad(y, [h, alpha], upstream) for y in (fast, plain)))


@pytest.mark.parametrize("pool", pooling.POOLINGS.values())
def test_a_training_step_has_the_gradients_of_pytorchs_own_layers(pool, monkeypatch):
    torch.manual_seed(0)
    model = Move(FULL_MODEL["study"].but(embedding_size=300, pooling=pool).config).double()
    patches, works = torch.tensor(np.stack(tracks(*[900] * 8))).double(), torch.arange(8) // 2

    def gradients():
        loss = triplet_loss(model(patches), works, torch.Generator())
        return loss, torch.autograd.grad(loss, list(model.parameters()), allow_unused=True)

    fast = gradients()
    for module in (layers, pooling, prelu):
        monkeypatch.setattr(module, "suits_kernels", lambda x: False)
    monkeypatch.setattr(mining._BatchDistances, "apply", lambda e: torch.cdist(e, e) ** 2 / e.shape[1])
    torch.testing.assert_close(fast, gradients())


def test_wide_products_keep_full_precision_and_restore_the_setting():
    a, b = torch.randn(2, 256, 256, generator=torch.Generator().manual_seed(0))
    before = torch.backends.mkldnn.matmul.fp32_precision
    with wide_products():
        product = a @ b
    assert (product - a.double() @ b.double()).abs().max() < 1e-3  # in bfloat16 it would be 0.1
    assert torch.backends.mkldnn.matmul.fp32_precision == before


def test_only_attention_doubles_the_last_convolution():
    widths = {
        name: Move(replace(NARROW, pooling=f)).conv5.out_channels for name, f in pooling.POOLINGS.items()
    }
    assert widths == {name: 512 if "attention" in name else 256 for name in pooling.POOLINGS}
