CREATE TABLE "deleted_mcp_sessions" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"deleted_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "approval_tickets" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"workspace_id" text COLLATE "C" NOT NULL,
	"topic" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "open_writes" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"alias" text NOT NULL,
	"workspace_id" text COLLATE "C" NOT NULL,
	"root_id" text COLLATE "C",
	"holder_id" text COLLATE "C" NOT NULL,
	"attempt" text NOT NULL,
	"expires_at" timestamp (3) with time zone
);
--> statement-breakpoint
DROP INDEX "mcp_calls_in_doubt";--> statement-breakpoint
ALTER TABLE "invitations" ADD COLUMN "made_by" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "objectives" ADD COLUMN "idempotency_key_hash" text;--> statement-breakpoint
ALTER TABLE "approval_tickets" ADD CONSTRAINT "approval_tickets_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "open_writes" ADD CONSTRAINT "open_writes_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "open_writes" ADD CONSTRAINT "open_writes_root_id_objectives_id_fk" FOREIGN KEY ("root_id") REFERENCES "public"."objectives"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "open_writes_by_alias" ON "open_writes" USING btree ("alias");--> statement-breakpoint
CREATE INDEX "open_writes_by_root" ON "open_writes" USING btree ("root_id") WHERE "open_writes"."root_id" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "objectives_by_idempotency_key" ON "objectives" USING btree ("workspace_id","idempotency_key_hash") WHERE "objectives"."idempotency_key_hash" is not null;--> statement-breakpoint
-- Writes over MCP whose outcome is still in doubt move to their own table.
INSERT INTO "open_writes" ("id", "alias", "workspace_id", "holder_id", "attempt", "expires_at")
SELECT "fingerprint", "fingerprint", "workspace_id", "id",
  json_build_object('callId', "id", 'since', floor(extract(epoch FROM "created_at") * 1000))::text,
  "created_at" + interval '15 minutes'
FROM "mcp_calls" WHERE "fingerprint" IS NOT NULL AND "created_at" > now() - interval '15 minutes'
ON CONFLICT DO NOTHING;--> statement-breakpoint
ALTER TABLE "mcp_calls" DROP COLUMN "fingerprint";--> statement-breakpoint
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
