"""The names and shapes of the tensors that a configuration calls for."""

from ...runtime.engines.qwen3.enrolment import MEL_BINS
from ..checkpoints.tensors import Rows, layer, transposed
from .config import CodecDecoder, CodecEncoder, Configs, Speaker, Stack


def model(sizes: Configs) -> Rows:
    """All but the text embedding, which is too large to read whole."""
    config, width, narrow = sizes.runtime, sizes.talker.width, sizes.predictor.width
    _, text_width = sizes.text_table
    yield from layer("talker.text_projection.linear_fc1", text_width, text_width)
    yield from layer("talker.text_projection.linear_fc2", width, text_width)
    yield "talker.model.codec_embedding.weight", (config.talker_codes, width)
    yield "talker.codec_head.weight", (config.talker_codes, width)
    for name, stack in (("talker.model", sizes.talker), ("talker.code_predictor.model", sizes.predictor)):
        yield from _gated_stack(
            name, stack, ("self_attn.q_norm.weight", "self_attn.k_norm.weight"), stack.head_size
        )
    for number in range(config.codebooks - 1):
        yield f"talker.code_predictor.model.codec_embedding.{number}.weight", (config.codebook_size, width)
        yield f"talker.code_predictor.lm_head.{number}.weight", (config.codebook_size, narrow)
    if narrow != width:
        yield from layer("talker.code_predictor.small_to_mtp_projection", narrow, width)
    if sizes.speaker_encoder:
        yield from _under("speaker_encoder", _speaker_encoder(sizes.speaker_encoder, width))


def codec(sizes: Configs) -> Rows:
    """Those that are used: only a Base model needs the encoder."""
    codebooks, size = sizes.runtime.codebooks, sizes.runtime.codebook_size
    yield from _under("decoder", _decoder(sizes.decoder, codebooks, size))
    if sizes.speaker_encoder:
        yield from _under("encoder", _encoder(sizes.encoder, codebooks, size))


LAYER_SCALES = ("self_attn_layer_scale.scale", "mlp_layer_scale.scale")


def _under(prefix: str, rows: Rows) -> Rows:
    return ((f"{prefix}.{name}", shape) for name, shape in rows)


def _attention(stack: Stack) -> Rows:
    queries, keys = (heads * stack.head_size for heads in (stack.heads, stack.key_heads))
    for name, outputs in (("q", queries), ("k", keys), ("v", keys)):
        yield f"self_attn.{name}_proj.weight", (outputs, stack.width)
    yield "self_attn.o_proj.weight", (stack.width, queries)


def _gated_stack(name: str, stack: Stack, vectors: tuple[str, ...], length: int) -> Rows:
    """Each layer has these `vectors` besides."""
    width, hidden = stack.width, stack.feed_forward
    rows = [
        *_attention(stack),
        ("mlp.gate_proj.weight", (hidden, width)),
        ("mlp.up_proj.weight", (hidden, width)),
        ("mlp.down_proj.weight", (width, hidden)),
        ("input_layernorm.weight", (width,)),
        ("post_attention_layernorm.weight", (width,)),
        *((vector, (length,)) for vector in vectors),
    ]
    for number in range(stack.layers):
        yield from _under(f"{name}.layers.{number}", iter(rows))
    yield f"{name}.norm.weight", (width,)


def _speaker_encoder(speaker: Speaker, width: int) -> Rows:
    channels, kernels, last = speaker.channels, speaker.kernels, speaker.channels[-1]
    yield from layer("blocks.0.conv", channels[0], MEL_BINS, kernels[0])
    for number, (size, kernel) in enumerate(zip(channels[1:-1], kernels[1:], strict=False), 1):
        block, part = f"blocks.{number}", size // speaker.parts
        yield from layer(f"{block}.tdnn1.conv", size, channels[number - 1], 1)
        for each in range(speaker.parts - 1):
            yield from layer(f"{block}.res2net_block.blocks.{each}.conv", part, part, kernel)
        yield from layer(f"{block}.tdnn2.conv", size, size, 1)
        yield from layer(f"{block}.se_block.conv1", speaker.squeezed, size, 1)
        yield from layer(f"{block}.se_block.conv2", size, speaker.squeezed, 1)
    yield from layer("mfa.conv", last, last, kernels[-1])
    yield from layer("asp.tdnn.conv", speaker.attention, 3 * last, 1)
    yield from layer("asp.conv", last, speaker.attention, 1)
    yield from layer("fc", width, 2 * last, 1)


def _codebooks(name: str, count: int, sums: str, size: int, width: int) -> Rows:
    for number in range(count):
        yield f"{name.format(number)}.{sums}", (size, width)
        yield f"{name.format(number)}.cluster_usage", (size,)


def _snake(name: str, channels: int) -> Rows:
    yield f"{name}.alpha", (channels,)
    yield f"{name}.beta", (channels,)


def _decoder(given: CodecDecoder, codebooks: int, size: int) -> Rows:
    stack, latent, coded = given, given.latent_dim, given.codebook_dim
    for name, count in (("quantizer.rvq_first", 1), ("quantizer.rvq_rest", codebooks - 1)):
        yield from _codebooks(name + ".vq.layers.{}._codebook", count, "embedding_sum", size, coded // 2)
        yield f"{name}.output_proj.weight", (coded, coded // 2, 1)
    yield from layer("pre_conv.conv", latent, coded, 3)
    yield from layer("pre_transformer.input_proj", stack.width, latent)
    yield from _gated_stack("pre_transformer", stack, LAYER_SCALES, stack.width)
    yield from layer("pre_transformer.output_proj", latent, stack.width)
    for number, stride in enumerate(given.upsampling_ratios):
        yield from transposed(f"upsample.{number}.0.conv", latent, latent, stride)
        yield from layer(f"upsample.{number}.1.dwconv.conv", latent, 1, 7)
        yield from layer(f"upsample.{number}.1.norm", latent)
        yield from layer(f"upsample.{number}.1.pwconv1", 4 * latent, latent)
        yield from layer(f"upsample.{number}.1.pwconv2", latent, 4 * latent)
        yield f"upsample.{number}.1.gamma", (latent,)
    channels, strides = given.decoder_dim, given.upsample_rates
    yield from layer("decoder.0.conv", channels, latent, 7)
    for number, stride in enumerate(strides, 1):
        block = f"decoder.{number}.block"
        yield from _snake(f"{block}.0", channels)
        yield from transposed(f"{block}.1.conv", channels, channels // 2, 2 * stride)
        channels //= 2
        for unit in (2, 3, 4):
            for half, kernel in ((1, 7), (2, 1)):
                yield from _snake(f"{block}.{unit}.act{half}", channels)
                yield from layer(f"{block}.{unit}.conv{half}.conv", channels, channels, kernel)
    yield from _snake(f"decoder.{len(strides) + 1}", channels)
    yield from layer(f"decoder.{len(strides) + 2}.conv", 1, channels, 7)


def _encoder(given: CodecEncoder, codebooks: int, size: int) -> Rows:
    stack, channels, strides = given, given.num_filters, given.upsampling_ratios
    width, coded = stack.width, given.codebook_dim
    yield from layer("encoder.layers.0.conv", channels, 1, 7)
    for number, stride in enumerate(reversed(strides)):
        yield from layer(f"encoder.layers.{3 * number + 1}.block.1.conv", channels // 2, channels, 3)
        yield from layer(f"encoder.layers.{3 * number + 1}.block.3.conv", channels, channels // 2, 1)
        yield from layer(f"encoder.layers.{3 * number + 3}.conv", 2 * channels, channels, 2 * stride)
        channels *= 2
    yield from layer(f"encoder.layers.{3 * len(strides) + 2}.conv", width, channels, 3)
    rows = [
        *_attention(stack),
        *layer("input_layernorm", width),
        *layer("post_attention_layernorm", width),
        ("mlp.fc1.weight", (stack.feed_forward, width)),
        ("mlp.fc2.weight", (width, stack.feed_forward)),
        *((scale, (width,)) for scale in LAYER_SCALES),
    ]
    for number in range(stack.layers):
        yield from _under(f"encoder_transformer.layers.{number}", iter(rows))
    yield "downsample.conv.weight", (width, width, 4)
    for kind, count in (("semantic", 1), ("acoustic", codebooks - 1)):
        name = f"quantizer.{kind}_residual_vector_quantizer"
        yield f"{name}.input_proj.weight", (coded, width, 1)
        yield from _codebooks(name + ".layers.{}.codebook", count, "embed_sum", size, coded)
