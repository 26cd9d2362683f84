const c = @import("c.zig");
const Error = @import("abuild.zig").Error;
const Store = @import("Store.zig");

/// Work in the background: the load of a Handle, or with void the read of a range. It ends once: by cancel, with its
/// callback, or if it has none when poll or wait gives its result.
pub fn Request(comptime R: type) type {
    return struct {
        store: *Store,
        raw: c.Request = .{},

        const Self = @This();

        /// Null until it has finished.
        pub fn poll(self: Self) Error!?R {
            var handle: c.Handle = .{};
            const result = c.ab_poll(self.store.raw, self.raw, &handle);
            return if (result == .pending) null else try outcome(self.store, result, handle);
        }

        pub fn wait(self: Self) Error!R {
            var handle: c.Handle = .{};
            const result = c.ab_wait(self.store.raw, self.raw, &handle);
            return outcome(self.store, result, handle);
        }

        /// Returns whether it had not ended already.
        pub fn cancel(self: Self) bool {
            return c.ab_cancel(self.store.raw, self.raw) == .ok;
        }

        pub fn prioritize(self: Self, priority: c_int) void {
            _ = c.ab_prioritize(self.store.raw, self.raw, priority);
        }

        fn outcome(store: *Store, result: c.Result, handle: c.Handle) Error!R {
            try c.check(result);
            return if (R != void) .adopt(store, handle);
        }

        /// Where a request with a callback keeps it. It must stay in place until the request ends.
        pub const Completion = struct {
            /// Runs inside update, or with error.Cancelled as the store is destroyed. @fieldParentPtr leads from
            /// the completion to what holds it.
            done: *const fn (completion: *Completion, result: Error!R) void,
            /// Set as the request starts. Only cancel and prioritize may be called on it.
            request: Self = undefined,
            /// Why it failed, for as long as done runs.
            message: [*:0]const u8 = "",

            pub fn options(self: *Completion, store: *Store, priority: c_int) c.RequestOptions {
                self.request = .{ .store = store };
                return .{ .priority = priority, .on_done = onDone, .user = self };
            }

            fn onDone(user: ?*anyopaque, ended: [*c]const c.Completion) callconv(.c) void {
                const self: *Completion = @ptrCast(@alignCast(user));
                self.message = ended.*.error_.?;
                self.done(self, outcome(self.request.store, ended.*.result, ended.*.handle));
            }
        };
    };
}
