-- Every change to a job, each in one step. ARGV is an operation's name, and then its arguments.
--
--   job:ID         a hash: the job's fields, its body while it runs, and result N under the name N
--   leases         each running job, by when its lease lapses on Redis's clock
--   promised       the bytes that each running job has reserved
--   revoked:LEASE  tells that lease's holder that its job was taken from it, and not lost
--   used:CALLER    a hash: the bytes that each of the caller's jobs counts for, and their `total`
--   ends:CALLER    the same jobs, by when they expire
--   epoch          changes only when Redis loses its data

-- Without the service's version, since jobs outlive an upgrade.
local PREFIX = 'gaugeblock-jobs:'
local LEASES, PROMISED, EPOCH = PREFIX .. 'leases', PREFIX .. 'promised', PREFIX .. 'epoch'
local LEASE_MS, REVOKED_SECONDS = 6000, 86400
-- The rest of maxmemory is left to the queues, without which no job could end.
local MEMORY_SHARE = 0.8

local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function key(id) return PREFIX .. 'job:' .. id end

-- Redis lets a script that has begun to write go on past maxmemory. An accepted job was promised its room.
local function past_maxmemory() call('HDEL', PROMISED, '') end

local function charge(caller, id, size)
    local used = PREFIX .. 'used:' .. caller
    call('HINCRBY', used, 'total', size - (call('HGET', used, id) or 0))
    if size > 0 then
        call('HSET', used, id, size)
    else
        call('HDEL', used, id)
        call('ZREM', PREFIX .. 'ends:' .. caller, id)
    end
end

local function used_by(caller)
    for _, id in ipairs(call('ZRANGEBYSCORE', PREFIX .. 'ends:' .. caller, 0, now)) do
        charge(caller, id, 0)
    end
    return tonumber(call('HGET', PREFIX .. 'used:' .. caller, 'total') or 0)
end

local function redis_has_room(size)
    local memory = redis.pcall('INFO', 'memory')
    if type(memory) ~= 'string' then
        -- This user may not ask. A first write is still refused at the limit.
        return type(redis.pcall('HSETNX', PROMISED, '', 0)) == 'number'
    end
    local most = tonumber(memory:match('\nmaxmemory:(%d+)') or 0)
    if most == 0 then return true end
    for _, promised in ipairs(call('HVALS', PROMISED)) do size = size + promised end
    return memory:match('used_memory:(%d+)') + size <= most * MEMORY_SHARE
end

local function revoke(id)
    local lease = call('HGET', key(id), 'lease')
    if lease then call('SET', PREFIX .. 'revoked:' .. lease, '', 'EX', REVOKED_SECONDS) end
end

local function stop_leasing(id)
    call('ZREM', LEASES, id)
    call('HDEL', PROMISED, id)
end

local function finish(id, state)
    local caller, size, seconds = unpack(call('HMGET', key(id), 'caller', 'size', 'seconds'))
    call('HDEL', key(id), 'body')
    call('HSET', key(id), 'state', state)
    call('EXPIRE', key(id), seconds)
    call('ZADD', PREFIX .. 'ends:' .. caller, now + seconds * 1000, id)
    charge(caller, id, tonumber(size))
    stop_leasing(id)
end

local function standing(id, lease)
    if call('EXISTS', PREFIX .. 'revoked:' .. lease) == 1 then return 'revoked' end
    local holder, done = unpack(call('HMGET', key(id), 'lease', 'done'))
    return holder == lease and tonumber(done) or 'missing'
end

local function described(caller, id)
    local job = call('HMGET', key(id), 'caller', 'state', 'total', 'done', 'digest')
    return job[1] == caller and {unpack(job, 2)}
end

-- So that a front door can tell a job that never was from one that is about to be put back.
local function not_found() return call('GET', EPOCH) or '' end

local operations = {}

function operations.restore(id, lease, caller, digest, total, reserved, size, seconds, body)
    past_maxmemory()
    if standing(id, lease) ~= 'missing' then return end
    revoke(id)
    call('DEL', key(id))
    call('HSET', key(id), 'state', 'running', 'done', 0, 'lease', lease, 'caller', caller, 'digest', digest,
        'total', total, 'reserved', reserved, 'size', size, 'seconds', seconds, 'body', body)
    call('ZADD', LEASES, now + LEASE_MS, id)
    call('HSET', PROMISED, id, reserved)
    call('ZREM', PREFIX .. 'ends:' .. caller, id)
    charge(caller, id, tonumber(reserved))
    if total == '0' then finish(id, 'done') end
end

function operations.create(most, id, lease, caller, digest, total, reserved, ...)
    local found = described(caller, id)
    if found then return {'found', found} end
    if not redis_has_room(tonumber(reserved)) then return {'maxmemory', 0} end
    past_maxmemory()
    local used = used_by(caller)
    if used + reserved > tonumber(most) then return {'full', used} end
    operations.restore(id, lease, caller, digest, total, reserved, ...)
    return {'created', 0}
end

function operations.find(caller, id) return described(caller, id) or not_found() end

function operations.page(caller, id, after, most_results, most_bytes)
    local job = described(caller, id)
    if not job then return not_found() end
    local page, size = {}, 0
    for position = tonumber(after), math.min(job[3], after + most_results) - 1 do
        page[#page + 1] = call('HGET', key(id), position)
        size = size + #page[#page]
        if size >= tonumber(most_bytes) then break end
    end
    return page
end

function operations.cancel(caller, id, forget)
    local job = described(caller, id)
    if not job then return not_found() end
    past_maxmemory()
    revoke(id)
    if job[1] == 'running' then
        job[1] = 'cancelled'
        finish(id, job[1])
    end
    if forget == '1' then
        call('UNLINK', key(id))
        charge(caller, id, 0)
    end
    return job
end

function operations.append(id, lease, first, added, ...)
    local done = standing(id, lease)
    if done ~= tonumber(first) then return done end
    past_maxmemory()
    for _, result in ipairs({...}) do
        call('HSET', key(id), done, result)
        done = done + 1
    end
    call('HSET', key(id), 'done', done)
    local size = call('HINCRBY', key(id), 'size', added) + call('HSTRLEN', key(id), 'body')
    local caller, total, reserved = unpack(call('HMGET', key(id), 'caller', 'total', 'reserved'))
    charge(caller, id, math.max(reserved, size))
    if done == tonumber(total) then finish(id, 'done') end
    return done
end

-- For these two, the arguments are each job's id and lease in turn.
local function lease_until(time, leased)
    past_maxmemory()
    local standings = {}
    for i = 1, #leased, 2 do
        local found = standing(leased[i], leased[i + 1])
        if type(found) == 'number' then call('ZADD', LEASES, 'XX', time, leased[i]) end
        standings[#standings + 1] = found
    end
    return standings
end

function operations.renew(new_epoch, ...)
    local standings = lease_until(now + LEASE_MS, {...})
    call('SET', EPOCH, new_epoch, 'NX')
    return {call('GET', EPOCH), standings}
end

function operations.release(...) lease_until(0, {...}) end

function operations.adopt(lease)
    local id = call('ZRANGEBYSCORE', LEASES, 0, now, 'LIMIT', 0, 1)[1]
    if not id then return end
    past_maxmemory()
    local job = call('HMGET', key(id), 'caller', 'digest', 'total', 'reserved', 'done', 'body')
    if not job[1] then return stop_leasing(id) end
    revoke(id)
    call('HSET', key(id), 'lease', lease)
    call('ZADD', LEASES, now + LEASE_MS, id)
    return {id, unpack(job)}
end

return operations[ARGV[1]](unpack(ARGV, 2))
