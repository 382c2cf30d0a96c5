-- One lane's lines of waiting jobs, one for each caller. ARGV is an operation's name, and then its arguments.
--
--   line:CALLER     the ids of the RQ jobs that the caller awaits and no worker has taken, oldest first
--   waiting         the callers whose lines hold any
--   running:CALLER  the workers on the caller's jobs, by the time up to which each has been charged
--   weights         a hash: each caller's weight
--   seconds         a hash: the slot time that each caller has used
--   used, clock     the same divided by weight, and the mark that it is held against; see shares.py
--   bell            idle workers wait on this list
--
-- An RQ job's hash has two fields of ours: `wanted` says which callers await it at which front doors, and
-- `caller` is set once it has been taken in that caller's turn. Those that RQ retries are in its own queue.
--
-- At maxmemory, Redis refuses a script only if its first write could take memory. So an operation that
-- frees memory begins by deleting.

local LANE, DOORS, VERDICT_INDEX, VERDICT, JOB, RETRIES, INTERMEDIATE, SUSPENDED = unpack(KEYS)
local WAITING, WEIGHTS, SECONDS = LANE .. 'waiting', LANE .. 'weights', LANE .. 'seconds'
local USED, CLOCK, BELL = LANE .. 'used', LANE .. 'clock', LANE .. 'bell'
local MOST_SKIPPED, MOST_RINGS = 500, 1024

local call = redis.call
local time = call('TIME')
local now = time[1] + time[2] / 1e6

local function line(caller) return LANE .. 'line:' .. caller end
local function running(caller) return LANE .. 'running:' .. caller end
local function weight(caller) return call('HGET', WEIGHTS, caller) or '1' end
local function count_running(caller, lease) return call('ZCOUNT', running(caller), now - lease, '+inf') end

local function leave(caller, id)
    call('ZREM', line(caller), id)
    if call('EXISTS', line(caller)) == 0 then call('SREM', WAITING, caller) end
end

-- Nil unless the job waits for its first worker. Otherwise, for each caller, the set of its front doors.
local function wanted_by(id)
    local job = call('HMGET', JOB .. id, 'wanted', 'caller')
    if job[1] and not job[2] then return cjson.decode(job[1]) end
end

local function give_up(caller, id, wanted)
    if wanted[caller] and not next(wanted[caller]) then wanted[caller] = nil end
    if not wanted[caller] then leave(caller, id) end
    if next(wanted) then call('HSET', JOB .. id, 'wanted', cjson.encode(wanted)) else call('DEL', JOB .. id) end
end

local function charge(worker, caller, lease)
    local since = call('ZSCORE', running(caller), worker)
    if not since then return end
    -- A longer gap was an outage, or Redis's clock was set.
    local seconds = math.max(0, math.min(now - since, tonumber(lease)))
    call('ZADD', running(caller), now, worker)
    call('HINCRBYFLOAT', SECONDS, caller, seconds)
    local used = call('ZINCRBY', USED, seconds / weight(caller), caller)
    -- Time that nobody else wanted is no debt.
    if call('EXISTS', WAITING) == 0 then call('ZADD', CLOCK, 'GT', used, 'clock') end
end

local function start(worker, caller, id, lease)
    call('ZREMRANGEBYSCORE', running(caller), '-inf', now - lease)
    call('ZADD', running(caller), now, worker)
    call('HSET', JOB .. id, 'caller', caller)
    call('RPUSH', INTERMEDIATE, id)
    return {id, caller, call('HGETALL', JOB .. id)}
end

local operations = {}

-- Takes for each job its id, the length of its list of fields, and that list, which may be empty.
function operations.place(door, caller, share, seconds)
    local states, joined, at = {}, 0, 6
    local last = call('ZRANGE', line(caller), -1, -1, 'WITHSCORES')[2] or 0
    while at <= #ARGV do
        local id, length = ARGV[at], tonumber(ARGV[at + 1])
        local state = call('GET', VERDICT .. id)
        if not state then
            local job = call('HMGET', JOB .. id, 'origin', 'status')
            state = job[2] == 'failed' and 'failed' or job[1] and 'live' or length > 0 and 'new' or 'missing'
        end
        if state == 'new' then
            call('HSET', JOB .. id, 'wanted', '{}', unpack(ARGV, at + 2, at + 1 + length))
            call('HDEL', JOB .. id, 'caller')
            call('EXPIRE', JOB .. id, seconds)
        end
        local wanted = (state == 'new' or state == 'live') and wanted_by(id)
        if wanted then
            wanted[caller] = wanted[caller] or {}
            if not wanted[caller][door] then
                wanted[caller][door] = true
                call('HSET', JOB .. id, 'wanted', cjson.encode(wanted))
            end
            joined = joined + call('ZADD', line(caller), 'NX', last + joined + 1, id)
        end
        states[#states + 1], at = state, at + 2 + length
    end
    if call('EXPIRE', line(caller), seconds) == 1 then
        call('HSET', WEIGHTS, caller, share)
        call('SADD', WAITING, caller)
    end
    for _ = 1, math.min(joined, MOST_RINGS - call('LLEN', BELL)) do call('RPUSH', BELL, 1) end
    return states
end

function operations.withdraw(door, caller, ...)
    call('ZREM', line(caller), '')
    for _, id in ipairs({...}) do
        local wanted = wanted_by(id)
        if wanted and wanted[caller] then
            wanted[caller][door] = nil
            give_up(caller, id, wanted)
        end
    end
end

function operations.standings(lease)
    if call('EXISTS', SUSPENDED) == 1 then return 'suspended' end
    local standings = {}
    for _, caller in ipairs(call('SMEMBERS', WAITING)) do
        local used = call('ZSCORE', USED, caller) or '0'
        standings[#standings + 1] = {caller, weight(caller), used, count_running(caller, lease)}
    end
    if #standings == 0 and call('EXISTS', RETRIES) == 0 then
        call('DEL', BELL)
        return 'idle'
    end
    return {call('ZSCORE', CLOCK, 'clock') or '0', standings}
end

-- The last arguments are pairs of a caller and what its `used` is raised to.
function operations.take(worker, caller, lease, clock, ...)
    call('ZADD', CLOCK, 'GT', clock, 'clock')
    local raised = {...}
    for at = 1, #raised, 2 do call('ZADD', USED, 'GT', raised[at + 1], raised[at]) end

    local retried = call('LPOP', RETRIES)
    if retried then
        local job = call('HMGET', JOB .. retried, 'caller', 'origin')
        return job[1] and job[2] and start(worker, job[1], retried, lease)
    end
    for _ = 1, MOST_SKIPPED do
        local id = call('ZRANGE', line(caller), 0, 0)[1]
        local wanted = id and wanted_by(id)
        if not wanted then
            leave(caller, id or '')
            if not id then return end
        else
            for door in pairs(wanted[caller] or {}) do
                if tonumber(call('ZSCORE', DOORS, door) or 0) < now then wanted[caller][door] = nil end
            end
            if next(wanted[caller] or {}) then
                for each in pairs(wanted) do leave(each, id) end
                return start(worker, caller, id, lease)
            end
            give_up(caller, id, wanted)
        end
    end
end

operations.charge = charge

function operations.release(worker, caller, lease)
    call('ZREM', running(caller), '')
    charge(worker, caller, lease)
    call('ZREM', running(caller), worker)
end

-- In one step, or a caller who asks again at once could join a job that has finished.
function operations.finish(worker, caller, lease, id, channel, verdicts, seconds, most)
    operations.release(worker, caller, lease)
    for each in pairs(wanted_by(id) or {}) do leave(each, id) end
    call('DEL', JOB .. id)
    if seconds then
        call('SET', VERDICT .. id, verdicts, 'EX', seconds)
        local stored = call('RPUSH', VERDICT_INDEX, VERDICT .. id)
        call('EXPIRE', VERDICT_INDEX, seconds)
        for _ = 1, math.min(stored - most, 10) do call('DEL', call('LPOP', VERDICT_INDEX)) end
    end
    if verdicts ~= '' then call('PUBLISH', channel, id .. '\n' .. verdicts) end
end

-- Also says that the front door is alive, so that its work is kept for `seconds` more.
function operations.survey(door, seconds, lease)
    call('ZADD', DOORS, now + seconds, door)
    call('ZREMRANGEBYSCORE', DOORS, '-inf', now)
    local usage = {}
    for _, caller in ipairs(call('HKEYS', WEIGHTS)) do
        local used = call('HGET', SECONDS, caller) or '0'
        usage[#usage + 1] = {caller, call('ZCARD', line(caller)), used, count_running(caller, lease)}
    end
    return {usage, call('LLEN', RETRIES), call('EXISTS', SUSPENDED)}
end

-- No operation names more arguments than this, and Lua cannot unpack many more.
return operations[ARGV[1]](unpack(ARGV, 2, math.min(#ARGV, 4000)))
