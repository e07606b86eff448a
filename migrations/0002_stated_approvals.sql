-- A set that states no approvals now asks before each write. Stored sets never asked, so they now say that.
-- The text is edited in place: jsonb would reorder keys, and it refuses \u0000, so it reads a copy with no escapes.
UPDATE "tool_sets" SET "spec" = CASE
  WHEN approvals IS NULL THEN regexp_replace("spec",
    '("adapter":\{[^{]*"(openapi|mcp)":\{)', '\1"toolApprovals":{"type":"always","always":false},')
  ELSE regexp_replace("spec",
    '"toolApprovals":\{"type":"only","only":\{[^{}]*\}', '"toolApprovals":{"type":"always","always":false')
END
FROM (
  SELECT "id" AS set_id, adapter ->> 'type' AS kind, adapter -> (adapter ->> 'type') -> 'toolApprovals' AS approvals
  FROM "tool_sets", LATERAL (SELECT regexp_replace("spec", '\\.', '_', 'g')::jsonb -> 'adapter' AS adapter) parsed
) stored
WHERE "id" = set_id AND kind IN ('openapi', 'mcp')
  AND (approvals IS NULL OR (approvals ->> 'type' = 'only' AND approvals #> '{only,filters,0}' IS NULL));
