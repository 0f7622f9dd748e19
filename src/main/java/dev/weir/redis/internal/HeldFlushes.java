package dev.weir.redis.internal;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.redisson.client.NettyHook;

/**
 * Lets several commands leave in one write. Redisson flushes each by itself, and then a system call on either side
 * costs more than the script. It serves a client with one event loop, and runs only there.
 */
final class HeldFlushes implements NettyHook {
    private final NettyHook configured;
    private final Set<ChannelHandlerContext> held = new LinkedHashSet<>();
    private boolean isHolding;

    /** {@code configured} is the hook that a Redisson file may name. */
    HeldFlushes(NettyHook configured) {
        this.configured = configured;
    }

    void during(Runnable commands) {
        isHolding = true;
        try {
            commands.run();
        } finally {
            isHolding = false;
            List<ChannelHandlerContext> due = List.copyOf(held);
            held.clear();
            due.forEach(ChannelHandlerContext::flush);
        }
    }

    @Override
    public void afterBoostrapInitialization(Bootstrap bootstrap) {
        configured.afterBoostrapInitialization(bootstrap);
    }

    @Override
    public void afterChannelInitialization(Channel channel) {
        configured.afterChannelInitialization(channel);
        channel.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void flush(ChannelHandlerContext context) {
                if (isHolding) {
                    held.add(context);
                } else {
                    context.flush();
                }
            }
        });
    }
}
