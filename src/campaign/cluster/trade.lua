-- A member's whole round trip, which the server runs atomically.
-- Takes: the head that the member knows, one to found the stream with (or ''), its cursor, the size limit of a message,
-- a mark for its own entries, which are not read back to it, and then messages to publish.
-- Gives: the stream's head alone if that is not the known one. Otherwise the head, the new cursor, '' if that is the
-- stream's end, and then the messages that followed the old cursor.
local stream, digests = KEYS[1], KEYS[2]
local known, offered, cursor, size_limit, mark = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]
local batch_count, batch_size = 64, 262144

local function body_of(entry)
  local body = entry[2][2]
  return #body <= size_limit and body or '(too large)'
end

local first = redis.call('XRANGE', stream, '-', '+', 'COUNT', 1)[1]
if not first then
  if offered ~= '' then
    redis.call('XADD', stream, '*', 'message', offered)
    redis.call('DEL', digests)
  end
  return {offered}
end
if body_of(first) ~= known then return {body_of(first)} end

if cursor == '' then cursor = first[1] end
local news = redis.call('XREAD', 'COUNT', batch_count, 'STREAMS', stream, cursor)
local entries = news and news[1][2] or {}
local reply, size, is_at_end = {known, '', ''}, 0, #entries < batch_count
for _, entry in ipairs(entries) do
  if size > batch_size then
    is_at_end = false
    break
  end
  cursor = entry[1]
  if entry[2][4] ~= mark then
    reply[#reply + 1] = body_of(entry)
    size = size + #reply[#reply]
  end
end

for i = 6, #ARGV do
  if redis.call('SADD', digests, redis.sha1hex(ARGV[i])) == 1 then
    redis.call('XADD', stream, '*', 'message', ARGV[i], 'mark', mark)
  end
end
reply[2], reply[3] = cursor, is_at_end and '' or 'more'
return reply
